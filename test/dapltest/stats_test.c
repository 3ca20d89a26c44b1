/* SPDX-License-Identifier: BSD-2-Clause */
/* dapltest's percentiles agree with those of the sorted samples. */
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "dapltest/clock.h"
#include "dapltest/stats.h"
#include "unit.h"

static struct histogram histogram;

static int clear(void **state)
{
	(void)state;
	memset(&histogram, 0, sizeof(histogram));
	return 0;
}

TEST(no_samples_give_zeros)
{
	assert_int_equal(histogram_percentile(&histogram, 50), 0);
	assert_true(summary_mean(&histogram.summary) == 0);
	assert_true(per_second(5, 0) == 0);
}

TEST(small_values_are_exact)
{
	for (uint64_t value = 1000; value; value--)
		histogram_add(&histogram, value);

	assert_int_equal(histogram.summary.minimum, 1);
	assert_int_equal(histogram.summary.maximum, 1000);
	assert_true(summary_mean(&histogram.summary) == 500.5);
	assert_int_equal(histogram_percentile(&histogram, 50), 500);
	assert_int_equal(histogram_percentile(&histogram, 99), 990);
	assert_int_equal(histogram_percentile(&histogram, 100), 1000);
}

TEST(one_sample_is_every_percentile)
{
	static const uint64_t values[] = { 0, 1023, 1024, 123456789, UINT64_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		clear(NULL);
		histogram_add(&histogram, values[i]);
		assert_int_equal(histogram_percentile(&histogram, 1), values[i]);
		assert_int_equal(histogram_percentile(&histogram, 99), values[i]);
	}
}

TEST(the_tail_shows_once_it_passes_one_in_a_hundred)
{
	for (int i = 0; i < 99; i++)
		histogram_add(&histogram, 200);
	histogram_add(&histogram, 900);
	assert_int_equal(histogram_percentile(&histogram, 99), 200);
	histogram_add(&histogram, 900);
	assert_int_equal(histogram_percentile(&histogram, 99), 900);
	assert_int_equal(histogram_percentile(&histogram, 50), 200);
}

TEST(large_values_are_within_a_thousandth)
{
	uint64_t sorted[2000];

	/* From a microsecond to several minutes. */
	for (size_t i = 0; i < ARRAY_SIZE(sorted); i++) {
		sorted[i] = i ? sorted[i - 1] + sorted[i - 1] / 100 : 1000;
		histogram_add(&histogram, sorted[i]);
	}
	for (unsigned int percent = 1; percent <= 100; percent++) {
		uint64_t exact = sorted[percent * 20 - 1];

		assert_in_range(histogram_percentile(&histogram, percent), exact - exact / 1000,
				exact + exact / 1000);
	}
}

TEST(rates_pass_four_gigabytes)
{
	assert_true(per_second(12e9, 1500 * NS_PER_MS) == 8e9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(no_samples_give_zeros, clear),
		cmocka_unit_test_setup(small_values_are_exact, clear),
		cmocka_unit_test(one_sample_is_every_percentile),
		cmocka_unit_test_setup(the_tail_shows_once_it_passes_one_in_a_hundred, clear),
		cmocka_unit_test_setup(large_values_are_within_a_thousandth, clear),
		cmocka_unit_test(rates_pass_four_gigabytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
