/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a CMA adapter, and hands out the events of its channel. */
#include <endian.h>

#include "dapl/log.h"
#include "dapl/socket.h"
#include "openib_cma/cma.h"

enum {
	DEFAULT_INLINE = 64,
	PKEY_PARTITION = 0x7fff,
};

const struct dapl_manager dapl_manager = {
	.name = "CMA",
	.connect_data = CMA_CONNECT_DATA,
	.accept_data = CMA_ACCEPT_DATA,
	.reject_data = CMA_REJECT_DATA,
};

static void dispatch(const struct rdma_cm_event *event)
{
	dapl_log(DAPL_LOG_CM, "id %p: %s, status %d", (void *)event->id,
		 rdma_event_str(event->event), event->status);
	/* A request names the listener's id too. Only a removed device gives that id an event. */
	const struct rdma_cm_id *const id = event->listen_id ?: event->id;
	struct cma_handler *const handler = id->context;

	handler->handle(handler, event);
}

static void read_events(struct dapl_watch *watch)
{
	const struct dapl_cm *const cm = container_of(watch, struct dapl_cm, watch);
	struct rdma_cm_event *pending;

	for (int i = 0; i < DAPL_REACTOR_BATCH && !rdma_get_cm_event(cm->channel, &pending); i++) {
		/* Handlers destroy ids, which waits for their events to be acknowledged. */
		_Alignas(uint64_t) uint8_t private_data[UINT8_MAX];
		struct rdma_cm_event event = *pending;
		const struct dapl_private_data data = cma_private_data(pending);

		if (data.size)
			event.param.conn.private_data = memcpy(private_data, data.bytes, data.size);
		rdma_ack_cm_event(pending);
		dispatch(&event);
	}
}

static bool host_has_rdma(void)
{
	int count = 0;

	if (dat_host_has_rdma())
		return true;

	/* A container may have devices but no sysfs. */
	struct ibv_device **const devices = ibv_get_device_list(&count);

	if (devices)
		ibv_free_device_list(devices);
	return count;
}

/* The port that an entry's interface or address is on, if sysfs knows of one. */
static bool find_port(const char *name, const union dapl_address *address, struct dat_port *port)
{
	return dat_host_port_of(name, port) ||
	       (address->any.sa_family == AF_INET && dat_host_port_at(address->in.sin_addr, port));
}

/*
 * The kernel decides what opens, and sysfs only explains a refusal. An interface that is on no RDMA
 * device is absent whatever else is wrong: stock files name eth0 and the like.
 */
static DAT_RETURN refuse(const struct dapl_device *device, const char *name, int error)
{
	struct dat_fault fault;
	struct dat_port port;

	if (!find_port(name, &device->address, &port))
		dat_explain_not_rdma(name, &fault);
	else if (!verbs_diagnose(port.device, &fault) && !dat_diagnose_rdma_cm(&fault) &&
		 !dat_diagnose_port(&port, &fault))
		return dapl_fail_errno(error, "librdmacm cannot use %s on %s", name, port.device);
	return verbs_fail(&fault);
}

static bool is_forbidden(const struct dapl_device *device, const char *name)
{
	struct dat_fault fault;
	struct dat_port port;

	return dat_fault_is_final(dat_diagnose_rdma_cm(&fault)) ||
	       (find_port(name, &device->address, &port) &&
		dat_fault_is_final(dat_diagnose_device(port.device, &fault)));
}

static DAT_RETURN find_address(struct dapl_device *device, const char *name)
{
	struct dat_fault fault;
	struct dat_port port;

	if (!host_has_rdma()) {
		dat_explain_no_rdma(&fault);
		return verbs_fail(&fault);
	}
	if (dapl_address_of_netdev(name, &device->address) == EADDRNOTAVAIL &&
	    !dat_host_port_of(name, &port)) {
		dat_explain_not_rdma(name, &fault);
		return verbs_fail(&fault);
	}
	return dapl_address_of_adapter(name, &device->address)
		       ?: is_forbidden(device, name) ? refuse(device, name, EACCES)
						     : DAT_SUCCESS;
}

/* The interface decides the partition, so the setting can only agree with it. */
static DAT_RETURN check_partition(const struct dapl_nic *nic, const struct rdma_cm_id *id,
				  const char *name)
{
	const uint32_t wanted = nic->device->settings.pkey;
	const uint32_t own = nic->port_attributes.link_layer == IBV_LINK_LAYER_ETHERNET
				     ? UINT16_MAX
				     : be16toh(id->route.addr.addr.ibaddr.pkey);

	if (!wanted || !((wanted ^ own) & PKEY_PARTITION))
		return DAT_SUCCESS;
	return dapl_fail_because(DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE), "bad-setting",
				 "unset it, or name that partition's IPoIB interface",
				 "DAPL_IB_PKEY=%#x: %s is in partition %#x", wanted, name, own);
}

/* Binding to the address makes the kernel say which device and port it is on. */
static DAT_RETURN open_nic(struct dapl_cm *cm, const char *name)
{
	struct dapl_device *const device = cm->device;
	struct rdma_cm_id *id;
	DAT_RETURN status;

	if (rdma_create_id(cm->channel, &id, NULL, RDMA_PS_TCP))
		return dapl_fail_errno(errno, "cannot create an RDMA CM id");

	const int error = rdma_bind_addr(id, &device->address.any) ? errno : 0;

	if (error || !id->verbs)
		status = refuse(device, name, error ?: ENODEV);
	else
		status = verbs_nic_open(device, ibv_get_device_name(id->verbs->device),
					id->port_num, DEFAULT_INLINE);
	if (!status) {
		status = check_partition(device->nic, id, name);
		if (status)
			verbs_nic_close(device->nic);
	}
	rdma_destroy_id(id);
	return status;
}

static void close_channel(struct dapl_cm *cm)
{
	dapl_reactor_unwatch(&cm->device->reactor, &cm->watch);
	dapl_keep_after_fork(cm->channel->fd);
	rdma_destroy_event_channel(cm->channel);
}

/* The port is ignored: the address decides. */
DAT_RETURN dapl_cm_open(struct dapl_device *device, const char *name,
			DAPL_UNUSED unsigned long port)
{
	DAT_RETURN status = find_address(device, name);

	if (status)
		return status;

	struct dapl_cm *const cm = calloc(1, sizeof(*cm));

	if (!cm)
		return DAPL_NO_MEMORY;
	cm->device = device;
	cm->channel = rdma_create_event_channel();
	if (!cm->channel) {
		status = refuse(device, name, errno);
		goto err_free;
	}
	/* Or a child would keep our ids alive, and so hide our death from the peers. */
	dapl_close_after_fork(cm->channel->fd);
	cm->watch = (struct dapl_watch){ .fd = cm->channel->fd, .ready = read_events };

	const int error = verbs_set_nonblocking(cm->watch.fd)
				  ?: dapl_reactor_watch(&device->reactor, &cm->watch, EPOLLIN);

	status = error ? dapl_fail_errno(error, "cannot watch for connection events")
		       : open_nic(cm, name);
	if (status)
		goto err_destroy_channel;
	/* An iWARP write completes once it is sent, so it would prove nothing. */
	device->capabilities.needs_probes = !verbs_is_iwarp(device->nic);
	device->cm = cm;
	return DAT_SUCCESS;

err_destroy_channel:
	close_channel(cm);
err_free:
	free(cm);
	return status;
}

void dapl_cm_close(struct dapl_device *device)
{
	struct dapl_cm *const cm = device->cm;

	for (struct cma_connection *cma = LIST_FIRST(&cm->lingering), *next; cma; cma = next) {
		next = LIST_NEXT(cma, link);
		cma_connection_destroy(cma);
	}
	close_channel(cm);
	verbs_nic_close(device->nic);
	free(cm);
}
