/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's mappings, descriptors and memory. */
#ifndef TEST_SOFT_PROCESS_H
#define TEST_SOFT_PROCESS_H

#include <stddef.h>
#include <stdint.h>

/* Those whose line in /proc/self/maps has the text. */
int count_mappings(const char *text);
int count_descriptors(void);
size_t resident_bytes(void);

/* Far from where the kernel puts new mappings, so that a hole stays one. As much again is free. */
uint8_t *map_apart(size_t size);

#endif
