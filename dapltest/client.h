/* SPDX-License-Identifier: BSD-2-Clause */
/* The tests that need a server. */
#ifndef DAPLTEST_CLIENT_H
#define DAPLTEST_CLIENT_H

#include "dapltest/options.h"

bool client_main(const struct options *options);

#endif
