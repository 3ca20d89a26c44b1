/* SPDX-License-Identifier: BSD-2-Clause */
/* What the kernel says that this process holds. */
#ifndef TEST_SOFT_PROCESS_H
#define TEST_SOFT_PROCESS_H

#include <stddef.h>

/* Those whose line in /proc/self/maps has the text. */
int count_mappings(const char *text);
int count_descriptors(void);
size_t resident_bytes(void);

#endif
