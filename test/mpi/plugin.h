/* SPDX-License-Identifier: BSD-2-Clause */
/* What unload.c asks of its plugin. */
#ifndef TEST_PLUGIN_H
#define TEST_PLUGIN_H

#include <stdint.h>

#define PLUGIN_TIMEOUT_US 200000

/*
 * Leaves a connection open, a write in flight, and a connect that will time out. Returns the
 * write's last byte, which is zero until it lands.
 */
const uint8_t *plugin_start(char *ia);

#endif
