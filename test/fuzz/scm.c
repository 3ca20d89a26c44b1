/* SPDX-License-Identifier: BSD-2-Clause */
/* Socket-CM's messages, through its own handlers on both sides. See handshake.c. */
#include "openib_scm/scm.h"

#include "handshake.h"

const struct dapl_manager dapl_manager = { .name = "SCM",
					   .connect_data = VERBS_PRIVATE_DATA,
					   .accept_data = VERBS_PRIVATE_DATA,
					   .reject_data = VERBS_PRIVATE_DATA };

void manager_begin(struct dapl_ep *ep, bool variant)
{
	verbs_port_begin(ep, variant);
}

void manager_end(void)
{
}
