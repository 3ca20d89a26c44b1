/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes a verbs device. */
#include "openib_common/nic.h"

#include <fcntl.h>

#include "dapl/log.h"

int verbs_set_nonblocking(int fd)
{
	return fcntl(fd, F_SETFL, O_NONBLOCK) ? errno : 0;
}

/* Before Linux 5.12, a fork makes the parent lose the pages that it has registered. */
__attribute__((constructor)) static void protect_registrations_from_fork(void)
{
	if (ibv_is_fork_initialized() == IBV_FORK_DISABLED)
		ibv_fork_init();
}

DAT_RETURN verbs_fail(const struct dat_fault *fault)
{
	return dapl_fail_because(fault->status, fault->cause, fault->remedy, "%s", fault->reason);
}

static struct ibv_device *find_device(struct ibv_device **devices, const char *name)
{
	while (devices && *devices && strcmp(ibv_get_device_name(*devices), name) != 0)
		devices++;
	return devices ? *devices : NULL;
}

/* libibverbs leaves out a device that it cannot use, which must not pass for an absent one. */
static DAT_RETURN diagnose(const struct ibv_device *listed, const char *name,
			   struct dat_fault *fault)
{
	return listed ? dat_diagnose_device(name, fault) : dat_diagnose_unlisted(name, fault);
}

DAT_RETURN verbs_diagnose(const char *name, struct dat_fault *fault)
{
	struct ibv_device **const devices = ibv_get_device_list(NULL);
	const DAT_RETURN status = diagnose(find_device(devices, name), name, fault);

	if (devices)
		ibv_free_device_list(devices);
	return status;
}

static DAT_RETURN open_context(struct dapl_nic *nic, const char *name)
{
	struct ibv_device **const devices = ibv_get_device_list(NULL);
	struct dat_fault fault;

	if (!devices && errno != ENOSYS)
		return dapl_fail_errno(errno, "cannot list the RDMA devices");

	struct ibv_device *const device = find_device(devices, name);
	DAT_RETURN status = diagnose(device, name, &fault);

	if (device && !dat_fault_is_final(status) && (nic->context = ibv_open_device(device)))
		status = DAT_SUCCESS;
	else if (status)
		verbs_fail(&fault);
	else
		status = dapl_fail_errno(errno, "cannot open %s", name);
	if (devices)
		ibv_free_device_list(devices);
	return status;
}

static enum ibv_mtu mtu_limit(uint32_t bytes)
{
	for (enum ibv_mtu mtu = IBV_MTU_256; mtu < IBV_MTU_4096; mtu++)
		if (bytes == 128U << mtu)
			return mtu;
	return IBV_MTU_4096;
}

static DAT_RETURN query(struct dapl_nic *nic, const char *name, unsigned long port)
{
	int error = ibv_query_device(nic->context, &nic->attributes);

	if (error)
		return dapl_fail_errno(error, "cannot query %s", name);
	/* Ports count from 1, and a dat.conf line without one gives 0. */
	port = port ?: 1;
	if (port > nic->attributes.phys_port_cnt)
		return dapl_fail(DAPL_ABSENT, "%s has no port %lu", name, port);
	nic->port = (uint8_t)port;

	error = ibv_query_port(nic->context, nic->port, &nic->port_attributes);
	if (!error && ibv_query_gid(nic->context, nic->port, 0, &nic->gid))
		error = errno;
	if (error)
		return dapl_fail_errno(error, "cannot query port %lu of %s", port, name);
	nic->mtu = MIN(nic->port_attributes.active_mtu, mtu_limit(nic->device->settings.mtu));
	return DAT_SUCCESS;
}

static DAT_RETURN watch_async_events(struct dapl_nic *nic)
{
	nic->async_events = (struct dapl_watch){ .fd = nic->context->async_fd,
						 .ready = verbs_handle_async_events };

	const int error =
		verbs_set_nonblocking(nic->async_events.fd)
			?: dapl_reactor_watch(&nic->device->reactor, &nic->async_events, EPOLLIN);

	return error ? dapl_fail_errno(error, "cannot watch for the device's events") : DAT_SUCCESS;
}

DAT_RETURN verbs_nic_open(struct dapl_device *device, const char *name, unsigned long port,
			  uint32_t default_inline)
{
	const uint32_t max_inline = device->settings.max_inline;
	struct dapl_nic *const nic = calloc(1, sizeof(*nic));

	if (!nic)
		return DAPL_NO_MEMORY;
	nic->device = device;
	nic->max_inline = max_inline == DAPL_UNSET ? default_inline : max_inline;

	const DAT_RETURN status =
		open_context(nic, name) ?: query(nic, name, port) ?: watch_async_events(nic);

	if (status) {
		verbs_nic_close(nic);
		return status;
	}
	verbs_describe(nic, &device->capabilities);
	device->nic = nic;
	return DAT_SUCCESS;
}

void verbs_nic_close(struct dapl_nic *nic)
{
	dapl_reactor_unwatch(&nic->device->reactor, &nic->async_events);
	if (nic->unused_cq)
		ibv_destroy_cq(nic->unused_cq);
	if (nic->context)
		ibv_close_device(nic->context);
	free(nic->gids);
	free(nic);
}
