/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts the provider's copies between processes, and can hold one back. They are all real. */
#ifndef TEST_SOFT_SPY_H
#define TEST_SOFT_SPY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct spy {
	atomic_size_t bytes_read, bytes_written;
	atomic_uint writes_tried, refusals;
	/* The next long read waits until the twin has tried a write, so that the two share a copy.
	 */
	atomic_bool awaits_help;
	/* Called before each write. */
	void (*before_write)(void);
};

/* Null outside a test of twins. */
extern struct spy *own_spy, *twin_spy;

#endif
