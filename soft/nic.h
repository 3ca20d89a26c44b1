/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The software engine of a device. One lock guards all of it: regions, queue pairs, links and the
 * producing side of completion queues. It is a leaf, taken after an EP's or an EVD's lock.
 */
#ifndef SOFT_NIC_H
#define SOFT_NIC_H

#include "dapl/device.h"

enum {
	SOFT_MAX_SEGMENTS = 32,
	SOFT_MAX_READS = 16,
	/* A send or write this small is copied at the post, as on a verbs device. */
	SOFT_MAX_INLINE = 64,
	SOFT_KEY_BUCKETS = 1 << 14,
};

#define SOFT_MAX_MESSAGE (UINT32_C(1) << 31)

TAILQ_HEAD(soft_qp_list, dapl_qp);

struct dapl_nic {
	struct dapl_lock lock;

	/* See progress.c and handover.c. */
	struct soft_qp_list hot;
	uint32_t hot_cost;
	bool consumer_drives;
	uint32_t idleness, passes_until_look, alarms_seen;
	atomic_uint spin_limit; /* the idleness at which a consumer yields: see yield.c */
	/* The tick uses these without the lock. They are hints, and order nothing. */
	atomic_uint passes, passes_per_look, ticks;
	uint32_t passes_at_tick;
	struct dapl_watch links; /* an epoll set of all their descriptors, and the bell */
	struct dapl_timer tick, trim_timer;
	struct dapl_task handover;
	struct soft_qp_list bloated, lending;

	/* Completion queues whose EVD must be told, and the bell that says so. */
	TAILQ_HEAD(, dapl_cq) notified;
	struct dapl_watch bell;
	bool ringing;
	size_t bell_watchers;

	struct dapl_device *device;
	uint32_t last_qp_number;

	/* See lease.h. */
	bool careful;
	pid_t process;
	uint32_t lease_term, unmappings_seen;
	LIST_HEAD(, dapl_mr) leased;

	struct dapl_mr *regions[SOFT_KEY_BUCKETS];

	/* The manager's accepts that await the peer's word, under the device's mutex. */
	LIST_HEAD(, soft_connection) unconfirmed;
};

/* Sets the device's nic and capabilities. */
DAT_RETURN soft_nic_open(struct dapl_device *device, const char *name);
void soft_nic_close(struct dapl_nic *nic);

void soft_update_bell(struct dapl_nic *nic);

DAPL_INLINE void soft_lock(struct dapl_nic *nic)
{
	dapl_lock(&nic->lock);
}

DAPL_INLINE void soft_unlock(struct dapl_nic *nic)
{
	if (unlikely(TAILQ_EMPTY(&nic->notified) == nic->ringing))
		soft_update_bell(nic);
	dapl_unlock(&nic->lock);
}

#endif
