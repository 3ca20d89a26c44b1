/* SPDX-License-Identifier: BSD-2-Clause */
/* Offers an RDMA target, and passes the announcements of batches. */
#include "dapltest/target.h"

#include "dapltest/clock.h"

_Static_assert(WIRE_DESCRIPTOR_SIZE == WIRE_BATCH_SIZE, "one receive serves for both");

static uint8_t *outgoing_bytes(const struct target *target)
{
	return target->messages.bytes;
}

static const uint8_t *incoming_bytes(const struct target *target)
{
	return target->messages.bytes + WIRE_BATCH_SIZE;
}

/* Between unlike hosts the descriptor is big-endian. */
static bool descriptor_is_little_endian(const struct target *target)
{
	return HOST_IS_LITTLE_ENDIAN && target->link.session->peer.little_endian;
}

bool target_open(struct target *target, struct session *session, uint32_t requests)
{
	if (!buffer_open(&target->messages, session, (size_t)2 * WIRE_BATCH_SIZE))
		return false;
	target->outgoing = transfer_message(&target->messages, 0, WIRE_BATCH_SIZE);
	target->incoming = transfer_message(&target->messages, WIRE_BATCH_SIZE, WIRE_BATCH_SIZE);
	return link_open(&target->link, session, requests, 1) &&
	       link_post_receive(&target->link, &target->incoming);
}

void target_close(struct target *target)
{
	link_close(&target->link);
	buffer_close(&target->messages);
}

bool target_connect(struct target *target, uint32_t qos)
{
	struct link *link = &target->link;

	if (!link_connect(link, link->session->first_port, qos, NULL))
		return false;
	link->step = "receiving the descriptor";
	if (!link_receive(link, WIRE_DESCRIPTOR_SIZE))
		return false;
	target->descriptor =
		wire_decode_descriptor(incoming_bytes(target), descriptor_is_little_endian(target));
	return true;
}

bool target_announce(struct target *target, struct batch batch)
{
	struct link *link = &target->link;

	wire_encode_batch(batch, outgoing_bytes(target));
	return link_post_receive(link, &target->incoming) &&
	       link_transfer(link, &target->outgoing) && link_receive(link, WIRE_BATCH_SIZE);
}

bool target_finish(struct target *target)
{
	target->link.step = "final sync";
	wire_encode_batch((struct batch){ .kind = BATCH_END }, outgoing_bytes(target));
	if (!link_send_last(&target->link, &target->outgoing))
		return false;

	/* The server may still have completions to collect, which hanging up would flush. */
	if (target->link.session->peer.extended)
		link_ended(&target->link, now_ns() + GRACE_NS);
	return true;
}

bool target_accept(struct target *target, struct listener *listener, const struct buffer *buffer)
{
	if (!listener_accept(listener, &target->link))
		return false;
	target->link.step = "sending the descriptor";
	wire_encode_descriptor(buffer_describe(buffer, 0), descriptor_is_little_endian(target),
			       outgoing_bytes(target));
	return link_send_last(&target->link, &target->outgoing);
}

bool target_await(struct target *target, struct batch *batch)
{
	struct link *link = &target->link;

	link->step = "serving as the target";
	if (!link_receive(link, WIRE_BATCH_SIZE))
		return false;
	*batch = wire_decode_batch(incoming_bytes(target));

	/* Hanging up first could flush the client's last send, and an old client fails on that. */
	if (batch->kind == BATCH_END && !link->session->peer.extended)
		link_ended(link, now_ns() + GRACE_NS);
	return true;
}

bool target_acknowledge(struct target *target)
{
	return link_post_receive(&target->link, &target->incoming) &&
	       link_transfer(&target->link, &target->outgoing);
}
