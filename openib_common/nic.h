/* SPDX-License-Identifier: BSD-2-Clause */
/* One port of a verbs device, opened for one dat.conf entry. */
#ifndef OPENIB_NIC_H
#define OPENIB_NIC_H

#include <infiniband/verbs.h>

#include "common/host_fault.h"
#include "dapl/device.h"

/* Past this many completion queues they share channels, so descriptors stay few. */
enum {
	VERBS_CHANNELS = 16
};

struct verbs_channel {
	struct ibv_comp_channel *channel;
	struct dapl_reactor *reactor;
	struct dapl_watch watch;
	size_t queues, watchers;
};

struct dapl_nic {
	struct dapl_device *device;
	struct ibv_context *context;
	uint8_t port;
	struct ibv_device_attr attributes;
	struct ibv_port_attr port_attributes;
	enum ibv_mtu mtu;
	uint16_t pkey_index;
	union ibv_gid gid;	    /* the first, which is all that DAPL 2.1.10 uses */
	struct ibv_gid_entry *gids; /* all of them, if the manager has asked */
	size_t gid_count;
	uint32_t max_inline;

	struct dapl_watch async_events;
	struct verbs_channel channels[VERBS_CHANNELS];
	/* Verbs wants a completion queue even for a work queue that is never used. */
	struct ibv_cq *unused_cq;
	struct verbs_leftover *leftovers;
};

static inline bool verbs_is_iwarp(const struct dapl_nic *nic)
{
	return nic->context->device->transport_type == IBV_TRANSPORT_IWARP;
}

static inline bool verbs_is_siw(const struct dapl_nic *nic)
{
	return nic->attributes.vendor_id == 0x626d74;
}

/* Sets the device's nic and capabilities. default_inline applies unless DAPL_MAX_INLINE is set. */
DAT_RETURN verbs_nic_open(struct dapl_device *device, const char *name, unsigned long port,
			  uint32_t default_inline);
void verbs_nic_close(struct dapl_nic *nic);

/* Returns DAT_SUCCESS if libibverbs lists the device and nothing is wrong with its node. */
DAT_RETURN verbs_diagnose(const char *name, struct dat_fault *fault);
/* dapl_fail() for what a diagnosis of the host found. */
DAT_RETURN verbs_fail(const struct dat_fault *fault);

/* capabilities.c */
void verbs_describe(const struct dapl_nic *nic, struct dapl_capabilities *capabilities);

/* leftovers.c. A destructor that returns EBUSY has done nothing, and the second call repeats it. */
void verbs_dispose(struct dapl_nic *nic, int (*destroy)(void *object), void *object);
void verbs_dispose_of_leftovers(struct dapl_nic *nic);

/* async.c */
void verbs_handle_async_events(struct dapl_watch *watch);

/* For the descriptors that rdma-core opens as blocking. Returns 0 or an errno value. */
int verbs_set_nonblocking(int fd);

#endif
