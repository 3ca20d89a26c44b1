/* SPDX-License-Identifier: BSD-2-Clause */
/* An endpoint's attributes: the defaults, and what a consumer may ask for. */
#include "dapl/ep.h"
#include "dapl/log.h"

enum {
	DEFAULT_DEPTH = 16,
	DEFAULT_SEGMENTS = 4,
	DEFAULT_READS = 4
};
#define DEFAULT_SIZE (UINT32_C(1) << 31)

DAT_EP_ATTR dapl_ep_default_attributes(const DAT_IA_ATTR *limits)
{
	const DAT_COUNT depth = MIN(DEFAULT_DEPTH, limits->max_dto_per_ep);
	const DAT_COUNT segments = MIN(DEFAULT_SEGMENTS, limits->max_iov_segments_per_dto);

	return (DAT_EP_ATTR){
		.service_type = DAT_SERVICE_TYPE_RC,
		.max_message_size = MIN(DEFAULT_SIZE, limits->max_message_size),
		.max_rdma_size = MIN(DEFAULT_SIZE, limits->max_rdma_size),
		.qos = DAT_QOS_BEST_EFFORT,
		.recv_completion_flags = DAT_COMPLETION_EVD_THRESHOLD_FLAG,
		.request_completion_flags = DAT_COMPLETION_EVD_THRESHOLD_FLAG,
		.max_recv_dtos = depth,
		.max_request_dtos = depth,
		.max_recv_iov = segments,
		.max_request_iov = segments,
		.max_rdma_read_in = MIN(DEFAULT_READS, limits->max_rdma_read_per_ep_in),
		.max_rdma_read_out = MIN(DEFAULT_READS, limits->max_rdma_read_per_ep_out),
	};
}

static bool within(const char *name, int64_t value, int64_t limit)
{
	if (value >= 0 && value <= limit)
		return true;
	dapl_log(DAPL_LOG_ERROR, "endpoint attribute %s is %jd; this adapter allows 0 to %jd", name,
		 (intmax_t)value, (intmax_t)limit);
	return false;
}

#define WITHIN(attribute, limit) within(#attribute, attributes->attribute, limits->limit)

bool dapl_ep_attributes_fit_device(const DAT_EP_ATTR *attributes,
				   const struct dapl_capabilities *device)
{
	const DAT_IA_ATTR *const limits = &device->limits;
	const bool service_fits =
		dapl_is_datagram_service(attributes)
			? device->datagrams && within("max_message_size of a datagram",
						      attributes->max_message_size, device->mtu)
			: attributes->service_type == DAT_SERVICE_TYPE_RC;

	return service_fits &&
	       !(attributes->recv_completion_flags & DAT_COMPLETION_SUPPRESS_FLAG) &&
	       WITHIN(max_message_size, max_message_size) && WITHIN(max_rdma_size, max_rdma_size) &&
	       WITHIN(max_recv_dtos, max_dto_per_ep) && WITHIN(max_request_dtos, max_dto_per_ep) &&
	       WITHIN(max_recv_iov, max_iov_segments_per_dto) &&
	       WITHIN(max_request_iov, max_iov_segments_per_dto) &&
	       WITHIN(max_rdma_read_in, max_rdma_read_per_ep_in) &&
	       WITHIN(max_rdma_read_out, max_rdma_read_per_ep_out);
}

bool dapl_ep_attributes_fit_evds(const struct dapl_ep_config *config)
{
	const DAT_EP_ATTR *const attributes = &config->attributes;
	const bool receives_fit = config->receive_evd
					  ? attributes->max_recv_dtos && attributes->max_recv_iov
					  : !attributes->max_recv_dtos;
	const bool requests_fit =
		config->request_evd ? attributes->max_request_dtos != 0
				    : !attributes->max_request_dtos && !attributes->max_request_iov;

	return requests_fit && (receives_fit || config->srq);
}

#define MERGE(field, member) \
	(attributes->member = (mask & DAT_EP_FIELD_EP_ATTR_##field ? changes : attributes)->member)

void dapl_ep_attributes_merge(DAT_EP_ATTR *attributes, const DAT_EP_ATTR *changes,
			      DAT_EP_PARAM_MASK mask, const DAT_IA_ATTR *limits)
{
	MERGE(SERVICE_TYPE, service_type);
	MERGE(MAX_MESSAGE_SIZE, max_message_size);
	MERGE(MAX_RDMA_SIZE, max_rdma_size);
	MERGE(QOS, qos);
	MERGE(RECV_COMPLETION_FLAGS, recv_completion_flags);
	MERGE(REQUEST_COMPLETION_FLAGS, request_completion_flags);
	MERGE(MAX_RECV_DTOS, max_recv_dtos);
	MERGE(MAX_REQUEST_DTOS, max_request_dtos);
	MERGE(MAX_RECV_IOV, max_recv_iov);
	MERGE(MAX_REQUEST_IOV, max_request_iov);
	MERGE(MAX_RDMA_READ_IN, max_rdma_read_in);
	MERGE(MAX_RDMA_READ_OUT, max_rdma_read_out);
	MERGE(SRQ_SOFT_HW, srq_soft_hw);
	MERGE(MAX_RDMA_READ_IOV, max_rdma_read_iov);
	MERGE(MAX_RDMA_WRITE_IOV, max_rdma_write_iov);

	/* DAPL 2.1.10 never read these two, so consumers leave anything in them. */
	attributes->max_rdma_read_iov =
		MIN(MAX(attributes->max_rdma_read_iov, 0), limits->max_iov_segments_per_rdma_read);
	attributes->max_rdma_write_iov = MIN(MAX(attributes->max_rdma_write_iov, 0),
					     limits->max_iov_segments_per_rdma_write);
}
