/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads figures off the distributions. */
#include "dapltest/stats.h"

#include <sys/param.h>

#include "dapltest/clock.h"

double summary_mean(const struct summary *summary)
{
	return summary->count ? (double)summary->sum / (double)summary->count : 0;
}

static uint64_t bucket_middle(uint64_t bucket)
{
	uint64_t shift = MAX(bucket >> HISTOGRAM_BITS, 1) - 1;
	uint64_t least = (bucket - (shift << HISTOGRAM_BITS)) << shift;

	return least + (UINT64_C(1) << shift) / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	const struct summary *summary = &histogram->summary;
	uint64_t rank = howmany(summary->count * percent, 100);
	uint64_t seen = histogram->buckets[0];
	uint64_t bucket = 0;
	uint64_t value;

	while (seen < rank)
		seen += histogram->buckets[++bucket];
	value = bucket_middle(bucket);
	return MIN(MAX(value, summary->minimum), summary->maximum);
}

double per_second(double amount, uint64_t ns)
{
	return ns ? amount / to_seconds(ns) : 0;
}
