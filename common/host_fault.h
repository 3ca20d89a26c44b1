/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds out why the host does not let a process use an RDMA device. Each function returns
 * DAT_SUCCESS if it finds nothing wrong. DAT_PROVIDER_NOT_FOUND means that the adapter is absent.
 */
#ifndef COMMON_HOST_FAULT_H
#define COMMON_HOST_FAULT_H

#include "common/fault.h"
#include "common/host.h"

/* These are given an absence, and only put it into words. */
DAT_RETURN dat_explain_no_rdma(struct dat_fault *fault);
DAT_RETURN dat_explain_not_rdma(const char *interface, struct dat_fault *fault);

/* For a device that libibverbs does not list. It always finds a fault. */
DAT_RETURN dat_diagnose_unlisted(const char *device, struct dat_fault *fault);

/* The kernel module and the node behind a device, and behind librdmacm. */
DAT_RETURN dat_diagnose_device(const char *device, struct dat_fault *fault);
DAT_RETURN dat_diagnose_rdma_cm(struct dat_fault *fault);

DAT_RETURN dat_diagnose_port(const struct dat_port *port, struct dat_fault *fault);

/*
 * Whether a diagnosis made before an open already settles it. rdma-core may yet load a module or
 * see a node appear, but it waits five seconds on one that is forbidden, and then loses the errno.
 */
static inline bool dat_fault_is_final(DAT_RETURN status)
{
	return DAT_GET_TYPE(status) == DAT_PRIVILEGES_VIOLATION;
}

#endif
