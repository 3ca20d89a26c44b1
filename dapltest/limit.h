/* SPDX-License-Identifier: BSD-2-Clause */
/* The limit test: how many objects of each kind the adapter gives. */
#ifndef DAPLTEST_LIMIT_H
#define DAPLTEST_LIMIT_H

#include "dapltest/options.h"

bool limit_check(const struct options *options, char reason[REASON_SIZE]);
bool limit_main(const struct options *options);

#endif
