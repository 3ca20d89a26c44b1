/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Plays the core and the peer around a connection manager. The input is a role and a list of steps.
 * Whatever the peer sends, reports come in a legal order, private data is bytes that it did send,
 * a peer that hangs up is noticed, and nothing is left behind.
 */
#include "handshake.h"

#include "dapl/ia.h"

/* Bits of the first byte. */
enum role {
	PASSIVE = 1,
	VARIANT = 2
};

enum step {
	PEER_SENDS, /* a size in two bytes, and that many */
	PEER_HANGS_UP,
	TIMER_EXPIRES,
	CONSUMER_ACCEPTS, /* a size of private data */
	CONSUMER_REJECTS, /* likewise */
	CONSUMER_LEAVES,
	STEPS
};

enum phase {
	LISTENING,
	REQUESTED,
	ACCEPTED,
	CONNECTING,
	ESTABLISHED,
	REJECTED,
	OVER
};

enum {
	QUALIFIER = 7000,
	SEED_DATA = 9,
	MAX_TIMERS = 64
};

static struct dapl_ia ia = { .device = &device };
static struct dapl_ep own_ep;
static struct dapl_connection *current;
static enum phase phase, furthest;
static struct seed from_peer, to_peer;
static size_t said_in_steps;
static size_t delivered; /* the size of the peer's latest private data */
static uint8_t own_data[DAPL_MAX_PRIVATE_DATA];

static void enter(enum phase next)
{
	phase = next;
	if (next != OVER)
		furthest = next;
}

static void check_private_data(struct dapl_private_data data)
{
	CHECK(!data.size || memmem(from_peer.bytes, from_peer.size, data.bytes, data.size));
	delivered = data.size;
}

static void release(void)
{
	if (own_ep.qp)
		manager_retire_qp(own_ep.qp);
	own_ep.qp = NULL;
	if (current)
		dapl_cm_release(current);
	current = NULL;
	enter(OVER);
}

void dapl_connection_requested(struct dapl_connection *connection, DAPL_UNUSED struct dapl_sp *sp,
			       struct dapl_private_data data)
{
	CHECK(connection != current && data.size <= DAPL_MAX_PRIVATE_DATA);
	check_private_data(data);
	if (phase != LISTENING) {
		dapl_cm_release(connection);
		return;
	}
	current = connection;
	enter(REQUESTED);
}

void dapl_connection_established(struct dapl_connection *connection, struct dapl_private_data data)
{
	CHECK(connection == current && (phase == CONNECTING || phase == ACCEPTED));
	check_private_data(data);
	enter(ESTABLISHED);
	if (dapl_ep_is_for_datagrams(&own_ep))
		release();
}

void dapl_connection_rejected(struct dapl_connection *connection, struct dapl_private_data data)
{
	CHECK(connection == current && phase == CONNECTING);
	check_private_data(data);
	enter(REJECTED);
	release();
}

void dapl_connection_ended(struct dapl_connection *connection, DAT_EVENT_NUMBER event)
{
	CHECK(connection == current && event != DAT_CONNECTION_EVENT_ESTABLISHED);
	CHECK(event != DAT_CONNECTION_EVENT_DISCONNECTED || phase == ESTABLISHED);
	release();
}

void dapl_ep_faulted(DAPL_UNUSED struct dapl_ep *ep)
{
	CHECK(phase == ESTABLISHED);
	release();
}

DAT_RETURN dapl_listen_failed(DAPL_UNUSED int error, DAPL_UNUSED const union dapl_address *address)
{
	return DAT_CONN_QUAL_IN_USE;
}

static void collect_output(void)
{
	to_peer.size +=
		wire_receive(to_peer.bytes + to_peer.size, sizeof(to_peer.bytes) - to_peer.size);
}

static struct dapl_private_data take_data(struct input *input, uint32_t limit)
{
	const uint32_t size = input_number(input, 1);

	return (struct dapl_private_data){ own_data, MIN(size, limit) };
}

static void answer(bool accepts, struct dapl_private_data data)
{
	if (phase != REQUESTED ||
	    (accepts && current->for_datagrams != dapl_ep_is_for_datagrams(&own_ep)))
		return;
	to_peer.size = 0;
	if (accepts) {
		current->ep = &own_ep;
		enter(ACCEPTED);
		if (!dapl_cm_accept(current, data)) {
			release();
			return;
		}
	} else {
		dapl_cm_reject(current, data);
		current = NULL;
		release();
	}
	collect_output();
	/* Nothing leaves for a peer that is out of reach. */
	CHECK(!to_peer.size || memmem(to_peer.bytes, to_peer.size, data.bytes, data.size));
}

static void take_step(struct input *input)
{
	const enum step step = input_number(input, 1) % STEPS;

	if (step == PEER_SENDS) {
		struct input bytes = input_take(input, input_number(input, 2));

		bytes.size = MIN(bytes.size, sizeof(from_peer.bytes) - from_peer.size);
		seed_add(&from_peer, bytes.bytes, bytes.size);
		wire_send(bytes);
	} else if (step == PEER_HANGS_UP) {
		wire_hang_up();
	} else if (step == TIMER_EXPIRES) {
		device_expire_timer();
	} else if (step == CONSUMER_ACCEPTS) {
		answer(true, take_data(input, dapl_manager.accept_data));
	} else if (step == CONSUMER_REJECTS) {
		answer(false, take_data(input, dapl_manager.reject_data));
	} else if (current) {
		release();
	}
}

static void settle(void)
{
	device_turn();
	collect_output();
}

static void start_connecting(struct dapl_private_data data)
{
	enter(CONNECTING);
	CHECK(!dapl_cm_connect(&own_ep, &device.address, QUALIFIER, data, &current));
	current->ep = &own_ep;
	settle();
	/* One manager dials from a timer. */
	if (!to_peer.size && device_expire_timer())
		settle();
	CHECK(to_peer.size && memmem(to_peer.bytes, to_peer.size, data.bytes, data.size));
}

void fuzz_run(struct input input)
{
	const uint32_t role = input_number(&input, 1);
	struct dapl_listener *listener = NULL;

	from_peer.size = to_peer.size = 0;
	own_ep = (struct dapl_ep){ .object.ia = &ia };
	manager_begin(&own_ep, role & VARIANT);
	if (!(role & PASSIVE)) {
		start_connecting(take_data(&input, dapl_manager.connect_data));
	} else {
		enter(LISTENING);
		CHECK(!dapl_cm_listen(&device, NULL, QUALIFIER, &listener));
		wire_call_listener();
	}
	while (input.size) {
		take_step(&input);
		settle();
	}
	said_in_steps = to_peer.size;
	if (listener)
		dapl_cm_unlisten(listener);
	for (int i = 0; i < MAX_TIMERS && phase == CONNECTING; i++) {
		wire_hang_up();
		settle();
		device_expire_timer();
	}
	CHECK(phase != CONNECTING);
	release();
	manager_end();
	device_check_idle();
}

static void add_message(struct seed *seed, const struct seed *message)
{
	SEED_ADD(seed, PEER_SENDS);
	seed_add_number(seed, (uint32_t)message->size, 2);
	seed_add(seed, message->bytes, message->size);
}

/* The seeds are conversations of the manager with itself: each run gives the next message. */
static struct seed heard;

static void save_and_listen(const struct seed *seed, size_t already_heard)
{
	seed_save(seed);
	heard.size = 0;
	seed_add(&heard, to_peer.bytes + already_heard, said_in_steps - already_heard);
}

static void save_conversations(uint8_t variant)
{
	struct seed active = {}, passive = {};

	SEED_ADD(&active, variant, SEED_DATA);
	save_and_listen(&active, 0);

	const size_t request_size = heard.size;

	SEED_ADD(&passive, PASSIVE | variant);
	add_message(&passive, &heard);

	struct seed rejecting = passive, rejected = active;

	SEED_ADD(&rejecting, CONSUMER_REJECTS, SEED_DATA);
	save_and_listen(&rejecting, 0);
	CHECK(furthest == REQUESTED && delivered >= SEED_DATA);
	add_message(&rejected, &heard);
	seed_save(&rejected);
	CHECK(furthest == REJECTED && delivered >= SEED_DATA);

	SEED_ADD(&passive, CONSUMER_ACCEPTS, SEED_DATA);
	save_and_listen(&passive, 0);
	add_message(&active, &heard);
	save_and_listen(&active, request_size);
	CHECK(furthest == ESTABLISHED && delivered >= SEED_DATA);
	add_message(&passive, &heard);
	SEED_ADD(&passive, PEER_HANGS_UP);
	seed_save(&passive);
	CHECK(furthest == ESTABLISHED);
}

void fuzz_prepare(void)
{
	for (size_t i = 0; i < sizeof(own_data); i++)
		own_data[i] = (uint8_t)(0x80 + i);
	device_start();
	save_conversations(0);
	save_conversations(VARIANT);
}
