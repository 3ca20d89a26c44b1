/* SPDX-License-Identifier: BSD-2-Clause */
/* The endpoint. The device's mutex guards all but its two queues. */
#ifndef DAPL_EP_H
#define DAPL_EP_H

#include "dapl/evd.h"
#include "dapl/pz.h"

/* What the consumer chose. Any of the objects may be null. */
struct dapl_ep_config {
	struct dapl_pz *pz;
	struct dapl_evd *receive_evd, *request_evd, *connect_evd;
	struct dapl_srq *srq;
	DAT_EP_ATTR attributes;
};

/* A disconnect that is waiting for requests to complete. */
struct dapl_drain {
	bool peer_left;
	uint32_t outstanding;
	uint64_t interval;
	uint64_t deadline;
};

/* Limits on the receives that an EP holds. They belong to its receive queue's lock. */
struct dapl_watermarks {
	atomic_bool set;
	uint32_t soft, hard;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each queue has its own cache line. */
struct dapl_ep {
	struct dapl_object object;
	/* Null without a PZ, and once disconnected. Changing it needs both queue locks too. */
	struct dapl_qp *qp;
	struct dapl_connection *connection;
	struct dapl_queue requests, receives;

	_Atomic DAT_EP_STATE state;
	struct dapl_ep_config config;

	/* Those that end with the connection. They belong to the IA's lock on bindings. */
	LIST_HEAD(, dapl_binding) bindings;
	/* So does the number of its queued binds that are no longer wanted. The timer polls for
	 * them. */
	uint32_t unwanted_binds;
	struct dapl_timer unwanted_timer;

	/* A datagram endpoint's handshakes, as a tsearch() tree. */
	void *resolutions;
	uint64_t resolutions_begun;

	struct dapl_timer timer, probe_timer;
	struct dapl_drain drain;
	struct dapl_watermarks watermarks;
	/* While the manager has this set, the core only halts the queue pair and lets go of it. */
	bool manager_keeps_qp;
	/* Set by whoever polls a failed or flushed transfer, who cannot take the mutex there. */
	atomic_bool failed, flushed;
	struct dapl_task failure_task;
	/* Who connected, and whether another thread has taken the rejection that ended that. */
	pthread_t connector, rejection_taker;
	bool rejection_strayed;

	/* These outlive the connection, because the consumer holds pointers to them. */
	union dapl_address peer;
	DAT_PORT_QUAL local_qualifier, remote_qualifier;
	DAT_NAMED_ATTR *link_name;
	_Alignas(uint64_t) uint8_t private_data[DAPL_MAX_PRIVATE_DATA];

	dapl_counter counters[DCNT_EP_ALL_COUNTERS];
};

static inline bool dapl_is_datagram_service(const DAT_EP_ATTR *attributes)
{
	return attributes->service_type == (DAT_SERVICE_TYPE)DAT_IB_SERVICE_TYPE_UD;
}

static inline bool dapl_ep_is_for_datagrams(const struct dapl_ep *ep)
{
	return dapl_is_datagram_service(&ep->config.attributes);
}

static inline struct dapl_reactor *dapl_ep_reactor(const struct dapl_ep *ep)
{
	return &dapl_device_of(&ep->object)->reactor;
}

static inline void dapl_ep_lock_queues(struct dapl_ep *ep)
{
	dapl_lock(&ep->requests.lock);
	dapl_lock(&ep->receives.lock);
}

static inline void dapl_ep_unlock_queues(struct dapl_ep *ep)
{
	dapl_unlock(&ep->receives.lock);
	dapl_unlock(&ep->requests.lock);
}

/* ep.c */

/* Holds the device's mutex. Null attributes are the defaults. */
DAT_RETURN dapl_ep_make(struct dapl_ia *ia, struct dapl_ep_config config,
			const DAT_EP_ATTR *attributes, struct dapl_ep **made);
void dapl_ep_destroy(struct dapl_object *object);
/* DAT_INVALID_STATE, with the subtype that names the EP's. */
DAT_RETURN dapl_ep_state_error(const struct dapl_ep *ep);

DAT_RETURN dapl_ep_create(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE receive_evd,
			  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
			  const DAT_EP_ATTR *attributes, DAT_EP_HANDLE *handle);
DAT_RETURN dapl_ep_create_with_srq(DAT_IA_HANDLE ia_handle, DAT_PZ_HANDLE pz,
				   DAT_EVD_HANDLE receive_evd, DAT_EVD_HANDLE request_evd,
				   DAT_EVD_HANDLE connect_evd, DAT_SRQ_HANDLE srq,
				   const DAT_EP_ATTR *attributes, DAT_EP_HANDLE *handle);
DAT_RETURN dapl_ep_query(DAT_EP_HANDLE handle, DAT_EP_PARAM_MASK mask, DAT_EP_PARAM *parameters);
DAT_RETURN dapl_ep_modify(DAT_EP_HANDLE handle, DAT_EP_PARAM_MASK mask,
			  const DAT_EP_PARAM *parameters);
DAT_RETURN dapl_ep_get_status(DAT_EP_HANDLE handle, DAT_EP_STATE *state, DAT_BOOLEAN *receives,
			      DAT_BOOLEAN *requests);
DAT_RETURN dapl_ep_reset(DAT_EP_HANDLE handle);
DAT_RETURN dapl_ep_free(DAT_EP_HANDLE handle);

/* ep_attributes.c */

DAT_EP_ATTR dapl_ep_default_attributes(const DAT_IA_ATTR *limits);
bool dapl_ep_attributes_fit_device(const DAT_EP_ATTR *attributes,
				   const struct dapl_capabilities *device);
bool dapl_ep_attributes_fit_evds(const struct dapl_ep_config *config);
/* Copies the fields in the mask. */
void dapl_ep_attributes_merge(DAT_EP_ATTR *attributes, const DAT_EP_ATTR *changes,
			      DAT_EP_PARAM_MASK mask, const DAT_IA_ATTR *limits);

/* ep_queues.c. All hold the device's mutex. */

/* Changes nothing on failure. Replaces the queue pair if it is gone or no longer fits. */
DAT_RETURN dapl_ep_configure(struct dapl_ep *ep, const struct dapl_ep_config *config);
void dapl_ep_unconfigure(struct dapl_ep *ep);
void dapl_ep_open_requests(struct dapl_ep *ep);

/* ep_drain.c. All hold the device's mutex. */

/* Refuses further requests. */
void dapl_ep_close_requests(struct dapl_ep *ep);
/* How many requests remain whose completion will show. Once they are closed, the last one's will.
 */
uint32_t dapl_ep_poll_requests(struct dapl_ep *ep);
/* Takes in any failure, and leaves a request in flight that a dead peer would fail. */
void dapl_ep_probe(struct dapl_ep *ep);
/* Destroys the queue pair. On return, all that was posted has its event. */
void dapl_ep_retire_qp(struct dapl_ep *ep);

/* ep_connect.c */

/* Holds the device's mutex. Whether the EP has all that it needs to connect or accept. */
DAT_RETURN dapl_ep_check_ready(const struct dapl_ep *ep);
/* False if the consumer's private data is missing or over the limit, which is logged. */
bool dapl_private_data_is_valid(DAT_COUNT size, const void *bytes, uint32_t limit);

DAT_RETURN dapl_ep_connect(DAT_EP_HANDLE handle, DAT_IA_ADDRESS_PTR address,
			   DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout, DAT_COUNT size,
			   DAT_PVOID bytes, DAT_QOS qos, DAT_CONNECT_FLAGS flags);
DAT_RETURN dapl_ep_dup_connect(DAT_EP_HANDLE handle, DAT_EP_HANDLE model_handle,
			       DAT_TIMEOUT timeout, DAT_COUNT size, DAT_PVOID bytes, DAT_QOS qos);

/* ep_state.c. The first three hold the device's mutex. */

void dapl_ep_init_connection(struct dapl_ep *ep);
/* connection is null if the requester has given up. */
void dapl_ep_accept(struct dapl_ep *ep, struct dapl_connection *connection,
		    struct dapl_private_data data);
/* Ends any connection at once, for an EP that is being freed. */
void dapl_ep_abort(struct dapl_ep *ep);
/* Under an EVD's lock. The reactor breaks the connection, unless settling does so first. */
void dapl_ep_note_failure(struct dapl_ep *ep, DAT_DTO_COMPLETION_STATUS status);
void dapl_ep_settle_failure(DAT_HANDLE handle);

DAT_RETURN dapl_ep_disconnect(DAT_EP_HANDLE handle, DAT_CLOSE_FLAGS flags);

/* ep_stranded.c. Both take the device's mutex. */

/* The calling thread has dequeued the EP's PEER_REJECTED. */
void dapl_ep_note_rejection_taken(DAT_HANDLE handle);
/* Resets an EP whose rejection this thread took from the one that connected. */
void dapl_ep_reset_if_stranded(DAT_HANDLE handle);

/* ep_counters.c */

/* For each connection event, and for the end of a resolution. */
void dapl_ep_count_outcome(struct dapl_ep *ep, DAT_EVENT_NUMBER outcome, bool active);
void dapl_ep_count_transfer(struct dapl_ep *ep, DAT_EP_COUNTERS counter, uint64_t bytes);
/* Counts the event if it is that of a successful receive. The EP may be null. */
void dapl_ep_count_arrival(struct dapl_ep *ep, const DAT_EVENT *event);

/* ep_watermark.c */

/* Takes the receive queue's lock. The reactor breaks a connection that is over its hard limit. */
void dapl_ep_check_watermarks(struct dapl_ep *ep);

DAT_RETURN dapl_ep_recv_query(DAT_EP_HANDLE handle, DAT_COUNT *allocated, DAT_COUNT *span);
DAT_RETURN dapl_ep_set_watermark(DAT_EP_HANDLE handle, DAT_COUNT soft, DAT_COUNT hard);

/* ep_post.c */

/* The caller has set the operation, its segments and its operands. No send has a remote. */
DAT_RETURN dapl_ep_post_request(struct dapl_ep *ep, struct dapl_request *request,
				DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				DAT_COMPLETION_FLAGS flags);

/* An unbind has no window. */
DAT_RETURN dapl_ep_post_bind(struct dapl_ep *ep, struct dapl_window *window, DAT_DTO_COOKIE cookie,
			     DAT_COMPLETION_FLAGS flags);

DAT_RETURN dapl_ep_post_send(DAT_EP_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			     DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags);
DAT_RETURN dapl_ep_post_recv(DAT_EP_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			     DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags);
DAT_RETURN dapl_ep_post_rdma_read(DAT_EP_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				  DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				  DAT_COMPLETION_FLAGS flags);
DAT_RETURN dapl_ep_post_rdma_write(DAT_EP_HANDLE handle, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
				   DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote,
				   DAT_COMPLETION_FLAGS flags);

#endif
