/* SPDX-License-Identifier: BSD-2-Clause */
/* What --help prints. */
#ifndef DAPLTEST_HELP_H
#define DAPLTEST_HELP_H

void print_help(void);

#endif
