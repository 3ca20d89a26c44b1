/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The seam between the core and whatever moves the bytes. A library links exactly one transport,
 * so these are plain functions, which link-time optimisation inlines into the data path.
 *
 * Functions that return int give 0 or an errno value. The transport defines the structures that
 * are only named here. Unless a comment names another lock, the caller holds the device's mutex.
 */
#ifndef DAPL_TRANSPORT_H
#define DAPL_TRANSPORT_H

#include "dapl/base.h"

/* The transport also defines dapl_locks_are_biased (lock.h). */

struct dapl_nic; /* opened by the connection manager, which knows how dat.conf names it */
struct dapl_pd;
struct dapl_mr;
struct dapl_window;
struct dapl_cq;
struct dapl_qp;
struct dapl_shared_queue;

/* The core's. The transport only hands these back. */
struct dapl_device;
struct dapl_ep;
struct dapl_evd;
struct dapl_srq;
struct dapl_work;

/*
 * For a transport whose work is done by the consumer's threads. The first says that one is asking
 * for events, and may hold an EVD's lock; the second that one will sleep on something else.
 */
void dapl_nic_progress(struct dapl_nic *nic);
void dapl_nic_idle(struct dapl_nic *nic);

/* Memory. Registration holds no lock, because MPI calls it from inside its own malloc. */

int dapl_pd_create(struct dapl_nic *nic, struct dapl_pd **pd);
void dapl_pd_destroy(struct dapl_pd *pd);
/* Fills in the region's two contexts. */
int dapl_mr_register(struct dapl_pd *pd, DAT_LMR_PARAM *region, struct dapl_mr **registered);
int dapl_mr_deregister(struct dapl_mr *mr);

/* Windows on a region. One is bound once, by a post. */

struct dapl_window_shape {
	struct dapl_pd *pd;
	struct dapl_mr *mr;
	DAT_MEM_PRIV_FLAGS mr_privileges, privileges;
	uint64_t address;
	uint32_t length;
	DAT_RMR_SCOPE scope;
};

/* Whether a window may be destroyed while its bind is queued, without failing that bind. */
extern const bool dapl_windows_outrun_binds;

int dapl_window_create(const struct dapl_window_shape *shape, struct dapl_window **created);
/* Known once its bind is posted. */
uint32_t dapl_window_key(const struct dapl_window *window);
/* May hold an EVD's lock instead. A window of an EP's scope goes before its queue pair. */
void dapl_window_destroy(struct dapl_window *window);

/* Completion queues. */

enum dapl_arrival {
	DAPL_PLAIN,
	DAPL_SEND_WITH_INVALIDATE,
	DAPL_SEND_WITH_IMMEDIATE,
	DAPL_WRITE_WITH_IMMEDIATE,
	DAPL_DATAGRAM /* only the core can tell */
};

struct dapl_completion {
	struct dapl_work *work;
	DAT_DTO_COMPLETION_STATUS status;
	uint32_t qp_number; /* only needed for a failure, an invalidation or a datagram */
	/* The rest is for successful receives; arrival is DAPL_PLAIN for anything else. */
	enum dapl_arrival arrival;
	uint32_t length;
	uint32_t immediate; /* or the key that was invalidated */
};

int dapl_cq_create(struct dapl_nic *nic, struct dapl_evd *evd, uint32_t entries,
		   struct dapl_cq **created);
void dapl_cq_destroy(struct dapl_cq *cq);

/*
 * These hold the EVD's lock. Completions are taken from a stock, and only restocking an empty one
 * calls anything, so that the core's usual path needs no stack frame.
 */
bool dapl_cq_is_stocked(const struct dapl_cq *cq);
bool dapl_cq_restock(struct dapl_cq *cq);
/* Gives the work of the first in stock. True if that is a success of a plain arrival. */
bool dapl_cq_peek(const struct dapl_cq *cq, const struct dapl_work **work);
struct dapl_completion dapl_cq_take(struct dapl_cq *cq);
int dapl_cq_reserve(struct dapl_cq *cq, uint32_t entries);
/* Asks for one dapl_evd_notified(), at the next completion or the next solicited or failed one. */
int dapl_cq_arm(struct dapl_cq *cq, bool solicited_only);

/*
 * Notifications are delivered by whoever needs them. A waiter, holding no lock, asks for a
 * descriptor, sleeps on it unless it is -1, and then calls deliver. Both calls may notify any EVD.
 * For an EVD with a CNO, the reactor delivers from watch until unwatch.
 */
int dapl_cq_prepare_to_sleep(struct dapl_cq *cq);
void dapl_cq_deliver(struct dapl_cq *cq);
int dapl_cq_watch(struct dapl_cq *cq);
void dapl_cq_unwatch(struct dapl_cq *cq);

/* Queue pairs. One is used for one connection. */

struct dapl_qp_shape {
	struct dapl_pd *pd;
	struct dapl_cq *request_cq; /* null if nothing will be posted to that queue */
	struct dapl_cq *receive_cq;
	struct dapl_shared_queue *shared_queue;
	uint32_t request_depth, request_segments;
	uint32_t receive_depth, receive_segments;
	bool datagrams; /* only if the device has them; it can then send from its creation */
};

struct dapl_request {
	/* DAT_DTO_SEND, _RDMA_WRITE, _RDMA_READ, or a DAT_IB_DTO_ that can be posted. */
	uint16_t operation;
	bool signalled, solicited, fenced;
	bool invalidates; /* a send, the remote key */
	uint32_t segment_count;
	DAT_LMR_TRIPLET *segments;
	uint64_t length;
	uint64_t remote_address;
	uint32_t remote_key;
	uint32_t immediate;
	union {
		uint64_t compare_or_add;
		/* A datagram's. It is null only after a halt, for one that will be flushed. */
		const DAT_IB_ADDR_HANDLE *destination;
	};
	uint64_t swap;
};

int dapl_qp_create(struct dapl_nic *nic, struct dapl_ep *ep, const struct dapl_qp_shape *shape,
		   struct dapl_qp **created);
uint32_t dapl_qp_number(const struct dapl_qp *qp);

/*
 * Both hold both of the EP's queue locks. Halting stops all traffic; true means that what is
 * outstanding, or posted later, will soon be flushed to the completion queues. Destroying, which
 * needs no halt first if the device destroys_running_qps, may
 * discard the QP's completions, and none is added afterwards.
 */
bool dapl_qp_halt(struct dapl_qp *qp);
void dapl_qp_destroy(struct dapl_qp *qp);

/* These hold that queue's lock. The core has checked the depth and the number of segments. */
int dapl_qp_post_request(struct dapl_qp *qp, struct dapl_work *work,
			 const struct dapl_request *request);
/* Always signalled. */
int dapl_qp_post_bind(struct dapl_qp *qp, struct dapl_work *work, struct dapl_window *window,
		      bool fenced);
int dapl_qp_post_receive(struct dapl_qp *qp, struct dapl_work *work, DAT_LMR_TRIPLET *segments,
			 uint32_t count);

/* Shared receive queues. Posting holds the SRQ's lock. */

int dapl_shared_queue_create(struct dapl_pd *pd, struct dapl_srq *srq, uint32_t depth,
			     uint32_t segments, struct dapl_shared_queue **created);
void dapl_shared_queue_destroy(struct dapl_shared_queue *queue);
int dapl_shared_queue_post(struct dapl_shared_queue *queue, struct dapl_work *work,
			   DAT_LMR_TRIPLET *segments, uint32_t count);
int dapl_shared_queue_reserve(struct dapl_shared_queue *queue, uint32_t depth);
/* Asks for one dapl_srq_ran_low() when fewer receives than this are left; 0 cancels. */
int dapl_shared_queue_set_limit(struct dapl_shared_queue *queue, uint32_t limit);

/*
 * Which queue pair has a shared receive, where the capabilities say that this is known. Both hold
 * the receive queue's lock.
 */
enum dapl_taking {
	DAPL_TAKING_UNSEEN,
	DAPL_TAKING_NAMED,    /* every completion has its qp_number */
	DAPL_TAKING_REPORTED, /* and dapl_ep_took_shared_receive() follows */
};

void dapl_qp_watch_taking(struct dapl_qp *qp, enum dapl_taking taking);
/* Those that it has taken, and not yet completed. */
uint32_t dapl_qp_shared_receives(struct dapl_qp *qp);

/* What the transport tells the core. The first needs no lock, and takes the EVD's. */

void dapl_evd_notified(struct dapl_evd *evd);
void dapl_evd_overran(struct dapl_evd *evd);
void dapl_ep_faulted(struct dapl_ep *ep);
void dapl_ep_took_shared_receive(struct dapl_ep *ep);
void dapl_srq_faulted(struct dapl_srq *srq);
void dapl_srq_ran_low(struct dapl_srq *srq);
void dapl_device_faulted(struct dapl_device *device);
/* The thread was cancelled inside dapl_qp_post_request(). Drops the queue's lock. */
void dapl_post_cancelled(const struct dapl_work *work);
/* For good: this also breaks its connections. */
void dapl_device_died(struct dapl_device *device);

#endif
