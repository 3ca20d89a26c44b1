/* SPDX-License-Identifier: BSD-2-Clause */
/* An open device: what all the IAs of one dat.conf entry share. */
#ifndef DAPL_DEVICE_H
#define DAPL_DEVICE_H

#include "dapl/manager.h"
#include "dapl/reactor.h"
#include "dapl/settings.h"
#include "dapl/transport.h"

/* What the transport and the manager found. */
struct dapl_capabilities {
	DAT_IA_ATTR limits;
	bool immediates, atomics;
	bool datagrams; /* set by a manager that can resolve their destinations */
	bool reads_need_remote_write;
	bool destroys_running_qps; /* so one with nothing to flush needs no halt */
	bool needs_probes; /* set by a manager that cannot tell when an idle peer has died */
	bool tracks_shared_receives; /* which queue pair has taken one, before it completes */
	DAT_RMR_SCOPE rmr_scope;
	uint64_t node_guid;
	uint8_t gid[16];
	uint32_t mtu;
	uint32_t port;
	const char *port_state;
};

enum {
	DAPL_NAMED_ATTRIBUTES = 15,
	DAPL_SPARE_BELLS = 8
};

/* The provider-specific attributes, with room for the values that are not literals. */
struct dapl_named_attributes {
	DAT_NAMED_ATTR list[DAPL_NAMED_ATTRIBUTES];
	DAT_COUNT count;
	char guid[sizeof("0000:") * 4];
	char gid[sizeof("0000:") * 8];
	char mtu[sizeof("4294967295")];
	char port[sizeof("4294967295")];
};

struct dapl_device {
	struct dapl_nic *nic;
	struct dapl_cm *cm;
	union dapl_address address;
	struct dapl_capabilities capabilities;
	struct dapl_named_attributes named;
	struct dapl_settings settings;

	/* Its mutex is the device's. */
	struct dapl_reactor reactor;
	LIST_HEAD(, dapl_ia) ias;

	/* Lent to waiters, so that descriptors are spent per sleeping thread and not per EVD. */
	struct dapl_lock bells_lock;
	int spare_bells[DAPL_SPARE_BELLS];
	size_t spare_bell_count;
};

/* parameters is the seventh field of dat.conf: a device and a port. */
DAT_RETURN dapl_device_open(const char *parameters, struct dapl_device **opened);
void dapl_device_close(struct dapl_device *device);

/* Returns -1 and sets errno on failure. */
int dapl_device_borrow_bell(struct dapl_device *device);
void dapl_device_return_bell(struct dapl_device *device, int bell);

static inline void dapl_device_unlock_at_exit(struct dapl_device *const *device)
{
	dapl_reactor_unlock(&(*device)->reactor);
}

/* Holds the device's mutex to the end of the enclosing block. */
#define DAPL_DEVICE_GUARD(device) \
	struct dapl_device *const guarded_device \
		__attribute__((cleanup(dapl_device_unlock_at_exit))) = (device); \
	dapl_reactor_lock(&guarded_device->reactor)

#endif
