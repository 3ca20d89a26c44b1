/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * UCM's datagrams, through its own handlers on both sides, on InfiniBand or RoCE. See handshake.c.
 * All that it sends can be decoded, and it always falls silent and forgets its peers.
 */
#include "openib_ucm/ucm.h"

#include "handshake.h"
#include "openib_common/port.h"

enum {
	MAILBOX_DEPTH = 2,
	MAX_ROUNDS = 4096
};

static struct ibv_qp mailbox_qp = { .qp_num = 0x45 };
static struct ibv_ah own_handle;
static void *sends[MAILBOX_DEPTH];
static struct seed output;

void manager_begin(struct dapl_ep *ep, bool variant)
{
	const bool on_roce = variant;

	verbs_port_begin(ep, false);
	device.nic->port_attributes.state = IBV_PORT_ACTIVE;
	device.nic->port_attributes.link_layer =
		on_roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
	device.nic->port_attributes.lid = on_roce ? 0 : 5;
	device.nic->gids->gid.raw[0] = 0x20;
	output.size = 0;
	CHECK(!dapl_cm_open(&device, "fuzz0", 1));
	memset(device.cm->jitter, 0, sizeof(device.cm->jitter));
}

/* The resolver's work, without its thread. An even queue pair's host is out of reach. */
static void resolve(struct dapl_cm *cm, struct ucm_peer *peer)
{
	CHECK(!ucm_address_fault(cm, &peer->address));
	TAILQ_REMOVE(&cm->resolver.queue, peer, link);
	peer->users++;
	peer->resolving = false;
	peer->handle = be32toh(peer->address.ib.qp_number) % 2 ? &own_handle : NULL;
	ucm_peer_resolved(cm, peer, peer->handle ? 0 : ETIMEDOUT);
	ucm_peer_put(cm, peer);
}

size_t wire_receive(uint8_t *bytes, size_t room)
{
	struct dapl_cm *const cm = device.cm;

	while (!TAILQ_EMPTY(&cm->resolver.queue))
		resolve(cm, TAILQ_FIRST(&cm->resolver.queue));
	while (cm->mailbox.sends) {
		cm->mailbox.sent(&cm->mailbox, sends[--cm->mailbox.sends]);
		cm->mailbox.progressed(&cm->mailbox);
	}

	const size_t size = MIN(room, output.size);

	memcpy(bytes, output.bytes, size);
	output.size = 0;
	return size;
}

void manager_end(void)
{
	uint8_t ignored;
	int rounds = 0;

	do {
		CHECK(rounds++ < MAX_ROUNDS);
		wire_receive(&ignored, sizeof(ignored));
	} while (device_expire_timer());
	CHECK(TAILQ_EMPTY(&device.cm->disconnecting) && !device.cm->remembered_count);
	dapl_cm_close(&device);
}

/* In an allocation of its own size, so that reading past it shows. */
void wire_send(struct input bytes)
{
	uint8_t *const datagram = malloc(bytes.size);
	struct verbs_header header;

	memcpy(datagram, bytes.bytes, bytes.size);
	input_copy(&(struct input){ datagram, bytes.size }, &header, sizeof(header));
	ucm_receive(&device.cm->mailbox, datagram, bytes.size, be32toh(header.source_qp));
	free(datagram);
}

void wire_call_listener(void)
{
}

void wire_hang_up(void)
{
}

int ucm_mailbox_open(struct ucm_mailbox *mailbox, DAPL_UNUSED struct dapl_nic *nic,
		     DAPL_UNUSED uint32_t depth)
{
	mailbox->qp = &mailbox_qp;
	return 0;
}

void ucm_mailbox_close(struct ucm_mailbox *mailbox)
{
	CHECK(!mailbox->sends);
}

bool ucm_mailbox_has_room(const struct ucm_mailbox *mailbox)
{
	return mailbox->sends < MAILBOX_DEPTH;
}

void ucm_mailbox_send(struct ucm_mailbox *mailbox, const struct ucm_message *message,
		      struct ibv_ah *handle, uint32_t qp_number, void *context)
{
	const size_t size = sizeof(message->header) + be16toh(message->header.private_data_size);
	struct ucm_message decoded;

	CHECK(ucm_mailbox_has_room(mailbox) && handle == &own_handle && qp_number < 1 << 24);
	CHECK(ucm_decode(message, size, &decoded));
	sends[mailbox->sends++] = context;
	if (size <= sizeof(output.bytes) - output.size)
		seed_add(&output, message, size);
}

/* What is left needs a device, or a thread. */

DAT_RETURN verbs_port_open(DAPL_UNUSED struct dapl_device *device, DAPL_UNUSED const char *name,
			   DAPL_UNUSED unsigned long port, DAPL_UNUSED uint32_t default_inline)
{
	return DAT_SUCCESS;
}

DAT_RETURN verbs_require_active_port(DAPL_UNUSED const struct dapl_nic *nic,
				     DAPL_UNUSED const char *name)
{
	return DAT_SUCCESS;
}

void verbs_nic_close(DAPL_UNUSED struct dapl_nic *nic)
{
}

struct ibv_ah_attr verbs_route(DAPL_UNUSED const struct dapl_nic *nic,
			       DAPL_UNUSED const struct verbs_path *path)
{
	return (struct ibv_ah_attr){};
}

int __wrap_ibv_destroy_ah(DAPL_UNUSED struct ibv_ah *route)
{
	return 0;
}

int __wrap_ucm_resolver_start(DAPL_UNUSED struct dapl_cm *cm)
{
	return 0;
}
