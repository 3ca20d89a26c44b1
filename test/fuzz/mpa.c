/* SPDX-License-Identifier: BSD-2-Clause */
/* The MPA handshake, through the software provider's handlers on both sides. See handshake.c. */
#include "handshake.h"
#include "soft_qp.h"

static struct dapl_qp_shape shape;

void manager_begin(struct dapl_ep *ep, DAPL_UNUSED bool variant)
{
	device.settings.soft_link = DAPL_LINK_TCP;
	shape = engine_open();
	CHECK(!dapl_qp_create(device.nic, ep, &shape, &ep->qp));
}

void manager_retire_qp(struct dapl_qp *qp)
{
	CHECK(!qp->link || qp->link->max_reads <= SOFT_MAX_READS);
	dapl_qp_halt(qp);
	dapl_qp_destroy(qp);
}

void manager_end(void)
{
	engine_close(&shape);
}
