/* SPDX-License-Identifier: BSD-2-Clause */
/* Distributions of durations, in constant space and a few instructions a sample. */
#ifndef DAPLTEST_STATS_H
#define DAPLTEST_STATS_H

#include <stdint.h>
#include <sys/param.h>

struct summary {
	uint64_t count;
	uint64_t sum;
	uint64_t minimum;
	uint64_t maximum;
};

/* Each power of two has 2^HISTOGRAM_BITS buckets: exact below 1024, and within 0.1% above. */
#define HISTOGRAM_BITS 9

struct histogram {
	struct summary summary;
	uint64_t buckets[(64 - HISTOGRAM_BITS + 1) << HISTOGRAM_BITS];
};

/* A zeroed summary or histogram is empty. */
static inline void summary_add(struct summary *summary, uint64_t value)
{
	if (!summary->count++ || value < summary->minimum)
		summary->minimum = value;
	summary->maximum = MAX(summary->maximum, value);
	summary->sum += value;
}

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
	unsigned int top_bit = 63 - (unsigned int)__builtin_clzll(value | 1 << HISTOGRAM_BITS);
	uint64_t shift = top_bit - HISTOGRAM_BITS;

	histogram->buckets[(shift << HISTOGRAM_BITS) + (value >> shift)]++;
	summary_add(&histogram->summary, value);
}

double summary_mean(const struct summary *summary);

/* The least value that @percent of the samples do not exceed; 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* @amount per second; 0 if no time has passed. */
double per_second(double amount, uint64_t ns);

#endif
