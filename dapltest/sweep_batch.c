/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The loops of the sweep, each beside its counterpart at the server. Nothing in them allocates or
 * formats, a stream reads no clock, and a cycle reads it at most once.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/sweep.h"

/* A ping-pong asks for the completion of one send in this many. */
#define PING_SIGNAL_PERIOD 16
#define PING_RECEIVES 2
/* A stream's receiver keeps this many windows of receives, and gives a credit for each it uses. */
#define CREDITS 4

bool sweep_open(struct sweep *sweep, struct session *session, const struct command *command)
{
	uint32_t requests = MAX(command->depth, 2 * PING_SIGNAL_PERIOD);
	uint32_t receives =
		session->is_server ? CREDITS * command->depth : MAX(command->depth, CREDITS);

	sweep->session = session;
	sweep->command = command;
	sweep->area = operation_length(&command->operations[0]);
	sweep->idle = session_allocate(session, command->idle_connections, sizeof(struct link));
	if (!sweep->idle || !buffer_open(&sweep->buffer, session, (size_t)2 * sweep->area) ||
	    !target_open(&sweep->target, session, requests) ||
	    !link_open(&sweep->data, session, requests, receives))
		return false;
	sweep->target.link.poll = command->poll;
	sweep->data.poll = command->poll;
	return true;
}

struct link *sweep_add_idle(struct sweep *sweep)
{
	struct link *link = &sweep->idle[sweep->idle_count++];

	return session_running(sweep->session) && link_open_idle(link, &sweep->data) ? link : NULL;
}

void sweep_close(struct sweep *sweep)
{
	target_close(&sweep->target);
	while (sweep->idle_count)
		link_close(&sweep->idle[--sweep->idle_count]);
	free(sweep->idle);
	link_close(&sweep->data);
	buffer_close(&sweep->buffer);
}

uint32_t sweep_slots(const struct sweep *sweep, uint32_t size)
{
	return MIN(sweep->area / size, sweep->command->depth);
}

static struct link *data_link(struct sweep *sweep)
{
	return sweep->session->peer.extended ? &sweep->data : &sweep->target.link;
}

static struct transfer incoming(const struct sweep *sweep, uint32_t size, uint32_t slot)
{
	return transfer_message(&sweep->buffer, (size_t)slot * size, size);
}

static struct transfer outgoing(const struct sweep *sweep, enum transfer_type type, uint32_t size,
				uint32_t slot)
{
	size_t offset = (size_t)slot * size;
	struct descriptor target = sweep->target.descriptor;
	struct transfer transfer = transfer_message(
		&sweep->buffer, offset + (type == TRANSFER_READ ? 0 : sweep->area), size);

	transfer.type = type;
	target.address += offset;
	transfer_aim(&transfer, target);
	return transfer;
}

static bool announce(struct sweep *sweep, struct run run, enum batch_kind kind_of_sends)
{
	struct batch batch = { .kind = run.type == TRANSFER_SEND ? kind_of_sends : BATCH_RDMA,
			       .size = run.size,
			       .count = run.count };

	return session_running(sweep->session) &&
	       (!sweep->session->peer.extended || target_announce(&sweep->target, batch));
}

static bool post_receives(struct link *link, struct transfer *transfer, uint64_t count)
{
	while (count--)
		if (!link_post_receive(link, transfer))
			return false;
	return true;
}

/* Reaps until no more than @outstanding requests are. */
static inline bool reap_down_to(struct link *link, uint64_t outstanding, uint32_t length)
{
	while (link->requests_posted - link->requests_done > outstanding)
		if (!link_reap(link, length))
			return false;
	return true;
}

/* Posts a ping or a pong, of which @left are still to go. The last is always signalled. */
static inline bool post_ping(struct link *link, struct transfer *transfer, uint32_t left)
{
	if (left % PING_SIGNAL_PERIOD != 1)
		return link_post(link, transfer, DAT_COMPLETION_SUPPRESS_FLAG);
	return link_post(link, transfer, DAT_COMPLETION_DEFAULT_FLAG) &&
	       reap_down_to(link, PING_SIGNAL_PERIOD, transfer->length);
}

/*
 * The clock is read between cycles, where nothing is in flight: anywhere else, a delay would make
 * the next sample too short. Recording and reposting wait until the next message has left.
 */
bool sweep_time_cycles(struct sweep *sweep, struct run run, uint32_t group, struct histogram *times)
{
	struct transfer request = outgoing(sweep, run.type, run.size, 0);
	struct transfer reply = incoming(sweep, run.size, 0);
	bool is_send = run.type == TRANSFER_SEND;
	struct link *link = data_link(sweep);
	uint32_t cycles = 0, timed_cycles = 0;
	uint64_t began, ended = 0;

	if ((is_send && !post_receives(link, &reply, 1)) || !announce(sweep, run, BATCH_PING_PONG))
		return false;

	began = now_ns();
	for (uint32_t left = run.count; left; left--) {
		if (!(is_send ? post_ping(link, &request, left)
			      : link_post(link, &request, DAT_COMPLETION_DEFAULT_FLAG)))
			return false;
		if (timed_cycles) {
			histogram_add(times, (ended - began) / timed_cycles);
			began = ended;
			timed_cycles = 0;
		}

		if (is_send && left > 1 && !link_post_receive(link, &reply))
			return false;
		if (!(is_send ? link_receive(link, run.size) : link_reap(link, run.size)))
			return false;
		if (++cycles == group || left == 1) {
			ended = now_ns();
			timed_cycles = cycles;
			cycles = 0;
		}
	}
	if (timed_cycles)
		histogram_add(times, (ended - began) / timed_cycles);
	return reap_down_to(link, 0, run.size);
}

static bool serve_ping_pong(struct sweep *sweep, struct batch batch)
{
	struct transfer reply = outgoing(sweep, TRANSFER_SEND, batch.size, 0);
	struct transfer request = incoming(sweep, batch.size, 0);
	struct link *link = &sweep->data;

	link->step = "answering sends";
	if (!post_receives(link, &request, MIN(batch.count, PING_RECEIVES)) ||
	    !target_acknowledge(&sweep->target))
		return false;

	for (uint32_t left = batch.count; left; left--)
		if (!link_receive(link, batch.size) || !post_ping(link, &reply, left) ||
		    (left > PING_RECEIVES && !link_post_receive(link, &request)))
			return false;
	return reap_down_to(link, 0, batch.size);
}

/* How far a stream of sends may go without outrunning its receives. */
struct allowance {
	struct transfer credit;
	uint64_t messages;
	uint64_t credits_to_come;
};

static bool take_credit(struct link *link, struct allowance *allowance, uint32_t window)
{
	allowance->messages += window;
	return link_receive(link, 0) && (allowance->credits_to_come-- <= CREDITS ||
					 link_post_receive(link, &allowance->credit));
}

/* Only the last post of a burst is signalled. */
static inline bool post_burst(struct link *link, struct transfer *transfer, uint32_t count)
{
	while (--count)
		if (!link_post(link, transfer, DAT_COMPLETION_SUPPRESS_FLAG))
			return false;
	return link_post(link, transfer, DAT_COMPLETION_DEFAULT_FLAG);
}

bool sweep_time_stream(struct sweep *sweep, struct run run, uint64_t *elapsed_ns)
{
	struct transfer request = outgoing(sweep, run.type, run.size, 0);
	struct allowance allowance = { .credit = incoming(sweep, 0, 0), .messages = UINT64_MAX };
	uint32_t window = sweep->command->depth;
	struct link *link = data_link(sweep);
	uint64_t began;

	if (run.type == TRANSFER_SEND) {
		allowance.messages = (uint64_t)CREDITS * window;
		allowance.credits_to_come = howmany((uint64_t)run.count, window);
	}
	if (!post_receives(link, &allowance.credit, MIN(allowance.credits_to_come, CREDITS)) ||
	    !announce(sweep, run, BATCH_STREAM))
		return false;

	began = now_ns();
	for (uint32_t posted = 0; posted < run.count;) {
		uint32_t burst = MIN(howmany(window, 2), run.count - posted);

		posted += burst;
		if ((posted > allowance.messages && !take_credit(link, &allowance, window)) ||
		    !reap_down_to(link, window - burst, run.size) ||
		    !post_burst(link, &request, burst))
			return false;
	}
	if (!reap_down_to(link, 0, run.size))
		return false;
	/* The last credit shows that the server has taken every message. */
	while (allowance.credits_to_come)
		if (!take_credit(link, &allowance, window))
			return false;
	*elapsed_ns = now_ns() - began;
	return true;
}

static bool serve_stream(struct sweep *sweep, struct batch batch)
{
	struct transfer credit = outgoing(sweep, TRANSFER_SEND, 0, 0);
	struct transfer message = incoming(sweep, batch.size, 0);
	uint32_t window = sweep->command->depth;
	uint32_t ahead = CREDITS * window;
	struct link *link = &sweep->data;

	link->step = "receiving sends";
	if (!post_receives(link, &message, MIN(batch.count, ahead)) ||
	    !target_acknowledge(&sweep->target))
		return false;

	for (uint32_t left = batch.count; left;) {
		for (uint32_t end = left - MIN(left, window); left > end; left--)
			if (!link_receive(link, batch.size) ||
			    (left > ahead && !link_post_receive(link, &message)))
				return false;
		if (!link_post(link, &credit, DAT_COMPLETION_DEFAULT_FLAG) ||
		    !reap_down_to(link, CREDITS, 0))
			return false;
	}
	return reap_down_to(link, 0, 0);
}

/* Each round's bytes differ from the last's, and vary along the message. */
static void fill_pattern(uint8_t *bytes, size_t length, uint64_t seed)
{
	uint64_t word = seed;

	for (size_t done = 0; done < length; done += sizeof(word)) {
		uint64_t mixed;

		word = word * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
		mixed = word ^ word >> 32;
		memcpy(bytes + done, &mixed, MIN(length - done, sizeof(mixed)));
	}
}

static bool post_slot_receives(struct sweep *sweep, uint32_t size, uint32_t count)
{
	for (uint32_t slot = 0; slot < count; slot++) {
		struct transfer transfer = incoming(sweep, size, slot);

		if (!link_post_receive(&sweep->data, &transfer))
			return false;
	}
	return true;
}

static bool receive_slots(struct sweep *sweep, uint32_t size, uint32_t count)
{
	while (count--)
		if (!link_receive(&sweep->data, size))
			return false;
	return true;
}

static bool transfer_slots(struct sweep *sweep, enum transfer_type type, uint32_t size,
			   uint32_t count)
{
	struct link *link = data_link(sweep);

	for (uint32_t slot = 0; slot < count; slot++) {
		struct transfer transfer = sweep->session->is_server
						   ? incoming(sweep, size, slot)
						   : outgoing(sweep, type, size, slot);

		if (!link_post(link, &transfer, DAT_COMPLETION_DEFAULT_FLAG))
			return false;
	}
	return reap_down_to(link, 0, size);
}

bool sweep_validate(struct sweep *sweep, struct run run)
{
	uint8_t *returned = sweep->buffer.bytes;
	uint8_t *source = returned + sweep->area;
	struct link *link = data_link(sweep);
	bool moved;

	fill_pattern(source, (size_t)run.size * run.count, link->requests_posted);
	if (run.type == TRANSFER_SEND)
		moved = post_slot_receives(sweep, run.size, run.count) &&
			announce(sweep, run, BATCH_ECHO) &&
			transfer_slots(sweep, TRANSFER_SEND, run.size, run.count) &&
			receive_slots(sweep, run.size, run.count);
	else
		moved = announce(sweep, run, BATCH_RDMA) &&
			transfer_slots(sweep, TRANSFER_WRITE, run.size, run.count) &&
			transfer_slots(sweep, TRANSFER_READ, run.size, run.count);

	for (size_t slot = 0; moved && slot < run.count; slot++)
		if (!link_validate(link, returned + slot * run.size, source + slot * run.size,
				   run.size, 0))
			return false;
	return moved;
}

static bool serve_echo(struct sweep *sweep, struct batch batch)
{
	sweep->data.step = "echoing sends";
	return post_slot_receives(sweep, batch.size, batch.count) &&
	       target_acknowledge(&sweep->target) &&
	       receive_slots(sweep, batch.size, batch.count) &&
	       transfer_slots(sweep, TRANSFER_SEND, batch.size, batch.count);
}

bool sweep_serve_batch(struct sweep *sweep, struct batch batch)
{
	if (batch.size && batch.size <= sweep->area) {
		if (batch.kind == BATCH_RDMA)
			return target_acknowledge(&sweep->target);
		if (batch.kind == BATCH_PING_PONG)
			return serve_ping_pong(sweep, batch);
		if (batch.kind == BATCH_STREAM)
			return serve_stream(sweep, batch);
		if (batch.kind == BATCH_ECHO && batch.count <= sweep_slots(sweep, batch.size))
			return serve_echo(sweep, batch);
	}
	return link_fail(&sweep->target.link, "malformed batch: kind %u, size %u, count %u",
			 batch.kind, batch.size, batch.count);
}
