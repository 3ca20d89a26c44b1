/* SPDX-License-Identifier: BSD-2-Clause */
/* The functional test: checks of the API that need no peer. */
#ifndef DAPLTEST_FUNCTIONAL_H
#define DAPLTEST_FUNCTIONAL_H

#include "dapltest/options.h"

bool functional_check(const struct options *options, char reason[REASON_SIZE]);
bool functional_main(const struct options *options);

#endif
