/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes the software engine, and takes its reports for the core. */
#include "soft_qp.h"

static uint8_t keys_issued;

struct dapl_qp_shape engine_open(void)
{
	struct dapl_qp_shape shape = { .request_depth = QUEUE_DEPTH,
				       .request_segments = 2,
				       .receive_depth = QUEUE_DEPTH,
				       .receive_segments = 2 };

	keys_issued = 0;
	CHECK(!soft_nic_open(&device, "fuzz") && !dapl_pd_create(device.nic, &shape.pd));
	CHECK(!dapl_cq_create(device.nic, NULL, 2, &shape.request_cq));
	shape.receive_cq = shape.request_cq;
	return shape;
}

void engine_close(const struct dapl_qp_shape *shape)
{
	dapl_cq_destroy(shape->request_cq);
	dapl_pd_destroy(shape->pd);
	soft_nic_close(device.nic);
}

/* Keys count from 1, so that an input can name them. */
ssize_t __wrap_getrandom(void *bytes, size_t size, DAPL_UNUSED unsigned int flags)
{
	memset(bytes, 0, size);
	if (size == sizeof(uint32_t))
		*(uint32_t *)bytes = ++keys_issued;
	return (ssize_t)size;
}

void dapl_evd_notified(DAPL_UNUSED struct dapl_evd *evd)
{
}

void dapl_evd_overran(struct dapl_evd *evd)
{
	CHECK(evd && "no queue overruns");
}

void dapl_srq_ran_low(struct dapl_srq *srq)
{
	CHECK(srq && "there is no shared queue");
}

void dapl_ep_took_shared_receive(DAPL_UNUSED struct dapl_ep *ep)
{
	CHECK(!"there is no shared queue");
}
