/* SPDX-License-Identifier: BSD-2-Clause */
/* The interface adapter: one consumer's view of a device, and the owner of its objects. */
#ifndef DAPL_IA_H
#define DAPL_IA_H

#include "dapl/adapter.h"
#include "dapl/counters.h"

struct dapl_ia {
	struct dapl_object object;
	struct dapl_adapter *adapter;
	struct dapl_device *device;
	struct dapl_evd *async_evd; /* may be shared with other IAs of the device */
	LIST_ENTRY(dapl_ia) link;

	struct dapl_lock bindings_lock;
	struct dapl_lock objects_lock;
	struct dapl_object_list objects[DAPL_OBJECT_TYPES];

	/* Whether the data path is counted. Changing it needs the lock on objects. */
	atomic_bool counting;
	dapl_counter counters[DCNT_IA_ALL_COUNTERS];
	struct dapl_port_readings port_readings;
};

static inline bool dapl_is_counted(const struct dapl_object *object)
{
	return atomic_load_explicit(&object->ia->counting, memory_order_relaxed);
}

static inline struct dapl_device *dapl_device_of(const struct dapl_object *object)
{
	return object->ia->device;
}

/* The handle by which the consumer knows the IA. */
DAT_IA_HANDLE dapl_ia_handle(struct dapl_ia *ia);

/* Queues an event on the asynchronous EVD. May be called under another EVD's lock. */
void dapl_ia_report(struct dapl_ia *ia, DAT_EVENT_NUMBER number, DAT_HANDLE subject,
		    DAT_COUNT reason);

DAT_RETURN dapl_ia_open(DAT_NAME_PTR name, DAT_COUNT async_length, DAT_EVD_HANDLE *async_evd,
			DAT_IA_HANDLE *handle);
DAT_RETURN dapl_ia_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags);

#endif
