/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes the engine, and says what it can do. */
#include "soft/nic.h"

#include <stdio.h>
#include <unistd.h>

#include "dapl/log.h"
#include "dapl/sleep.h"
#include "soft/progress.h"

enum {
	MAX_OBJECTS = 1 << 18,
	MAX_DEPTH = 1 << 16,
	MAX_EVENTS = 1 << 22
};

const bool dapl_locks_are_biased = true;

static const struct dapl_capabilities capabilities = {
	.limits = {
		.vendor_name = "software",
		.max_eps = MAX_OBJECTS,
		.max_dto_per_ep = MAX_DEPTH,
		.max_rdma_read_per_ep_in = SOFT_MAX_READS,
		.max_rdma_read_per_ep_out = SOFT_MAX_READS,
		.max_rdma_read_in = SOFT_MAX_READS * MAX_OBJECTS,
		.max_rdma_read_out = SOFT_MAX_READS * MAX_OBJECTS,
		.max_rdma_read_per_ep_in_guaranteed = DAT_TRUE,
		.max_rdma_read_per_ep_out_guaranteed = DAT_TRUE,
		.max_evds = MAX_OBJECTS,
		.max_evd_qlen = MAX_EVENTS,
		.max_iov_segments_per_dto = SOFT_MAX_SEGMENTS,
		.max_iov_segments_per_rdma_read = SOFT_MAX_SEGMENTS,
		.max_iov_segments_per_rdma_write = SOFT_MAX_SEGMENTS,
		.max_lmrs = MAX_OBJECTS,
		.max_lmr_block_size = UINT32_MAX,
		.max_lmr_virtual_address = UINTPTR_MAX,
		.max_rmrs = MAX_OBJECTS,
		.max_rmr_target_address = UINTPTR_MAX,
		.max_pzs = MAX_OBJECTS,
		.max_message_size = SOFT_MAX_MESSAGE,
		.max_rdma_size = SOFT_MAX_MESSAGE,
		.max_srqs = MAX_OBJECTS,
		.max_ep_per_srq = MAX_OBJECTS,
		.max_recv_per_srq = MAX_DEPTH,
	},
	.immediates = true,
	.atomics = true,
	.tracks_shared_receives = true,
	.rmr_scope = DAT_RMR_SCOPE_ANY,
	/* Nothing here has an MTU, but consumers size their buffers by it. */
	.mtu = 4096,
	.port = 1,
	.port_state = "ACTIVE",
};

static void describe(struct dapl_device *device, const char *name)
{
	struct dapl_capabilities *const found = &device->capabilities;
	const struct in6_addr address = dapl_address_as_ipv6(&device->address);

	*found = capabilities;
	snprintf(found->limits.adapter_name, sizeof(found->limits.adapter_name), "soft-%.200s",
		 name);
	memcpy(found->gid, &address, sizeof(found->gid));
	found->node_guid = ntohl(address.s6_addr32[3]);
}

static int open_descriptors(struct dapl_nic *nic)
{
	struct epoll_event bell = { .events = EPOLLIN };

	nic->bell.fd = -1;
	nic->links.fd = epoll_create1(EPOLL_CLOEXEC);
	if (nic->links.fd < 0)
		return errno;
	nic->bell.fd = dapl_bell_open();
	if (nic->bell.fd < 0 || epoll_ctl(nic->links.fd, EPOLL_CTL_ADD, nic->bell.fd, &bell))
		return errno;
	return 0;
}

DAT_RETURN soft_nic_open(struct dapl_device *device, const char *name)
{
	struct dapl_nic *const nic = calloc(1, sizeof(*nic));

	if (!nic)
		return DAPL_NO_MEMORY;
	nic->device = device;
	nic->careful = true;
	nic->process = getpid();
	TAILQ_INIT(&nic->hot);
	TAILQ_INIT(&nic->bloated);
	TAILQ_INIT(&nic->lending);
	TAILQ_INIT(&nic->notified);

	const int error = open_descriptors(nic) ?: soft_handover_start(nic);

	if (error) {
		soft_nic_close(nic);
		return dapl_fail_errno(error, "cannot start the software provider");
	}
	describe(device, name);
	device->nic = nic;
	return DAT_SUCCESS;
}

void soft_nic_close(struct dapl_nic *nic)
{
	soft_handover_stop(nic);
	if (nic->bell.fd >= 0)
		close(nic->bell.fd);
	if (nic->links.fd >= 0)
		close(nic->links.fd);
	free(nic);
}
