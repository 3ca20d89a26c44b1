/* SPDX-License-Identifier: BSD-2-Clause */
/* Faults of the host as a whole, which no single entry shows. */
#ifndef DATCTL_HOST_CHECK_H
#define DATCTL_HOST_CHECK_H

#include "datctl/text.h"

void check_host(json_t *findings);

#endif
