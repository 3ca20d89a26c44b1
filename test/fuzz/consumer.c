/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Runs the software engine on one link, against a peer that the input plays. Nothing outside a
 * granted range is read or stored, and every post completes once, in order.
 */
#include "consumer.h"

#include "dapl/queue.h"

enum {
	GUARD = 64,
	MAX_POSTS = QUEUE_DEPTH,
	MAX_PASSES = 8
};

struct post {
	struct dapl_work work;
	struct queue *queue;
	DAT_LMR_TRIPLET segments[2];
	bool lands;
};

struct queue {
	struct post posts[MAX_POSTS];
	unsigned int posted, completed;
	bool failed;
};

struct region {
	uint32_t at, size, rights;
};

static const struct region regions[] = {
	[WRITABLE_KEY] = { WRITABLE_AT, WRITABLE_SIZE,
			   DAT_MEM_PRIV_ALL_FLAG | DAT_IB_MEM_PRIV_REMOTE_ATOMIC },
	[READABLE_KEY] = { READABLE_AT, READABLE_SIZE, DAT_MEM_PRIV_REMOTE_READ_FLAG },
	[FOREIGN_KEY] = { FOREIGN_AT, SMALL_SIZE, DAT_MEM_PRIV_ALL_FLAG },
	[LOCAL_KEY] = { LOCAL_AT, LOCAL_SIZE, DAT_MEM_PRIV_LOCAL_WRITE_FLAG },
};

const struct dapl_manager dapl_manager = { .name = "SOFT" };
struct outcome outcome;

static struct dapl_qp_shape shape;
static struct dapl_qp *qp;
static struct dapl_mr *registered[ARRAY_SIZE(regions)];
static struct queue requests, receives;
static uint32_t next_segment;

void soft_connection_ended(DAPL_UNUSED struct dapl_connection *connection,
			   DAPL_UNUSED DAT_EVENT_NUMBER event)
{
	CHECK(!outcome.ended && qp->state == SOFT_ENDED);
	outcome.ended = true;
}

void dapl_ep_faulted(DAPL_UNUSED struct dapl_ep *ep)
{
	soft_connection_ended(NULL, DAT_CONNECTION_EVENT_BROKEN);
}

static void register_region(enum key key, struct dapl_pd *pd)
{
	DAT_LMR_PARAM region = { .registered_address = ARENA + regions[key].at,
				 .length = regions[key].size,
				 .mem_priv = regions[key].rights };

	CHECK(!dapl_mr_register(pd, &region, &registered[key]) && region.lmr_context == key);
	if (key <= READABLE_KEY)
		arena_grant(region.registered_address, region.length);
}

static void free_region(uint32_t key)
{
	if (key >= ARRAY_SIZE(regions) || !registered[key])
		return;
	CHECK(!dapl_mr_deregister(registered[key]));
	registered[key] = NULL;
	if (key > READABLE_KEY)
		return;

	const bool untouched = arena_is_untouched(ARENA + regions[key].at, regions[key].size);

	CHECK(untouched || key == WRITABLE_KEY);
	outcome.wrote |= !untouched;
	arena_revoke(ARENA + regions[key].at, regions[key].size);
}

/* Data that goes out comes from the readable region. What lands gets fresh memory. */
static struct post *prepare_post(struct queue *queue, bool lands, const uint32_t sizes[2])
{
	struct post *const post = &queue->posts[queue->posted];

	if (queue->posted == MAX_POSTS || sizes[0] + sizes[1] > READABLE_SIZE ||
	    !registered[READABLE_KEY] ||
	    (lands && next_segment + sizes[0] + sizes[1] + 4 * GUARD > LOCAL_AT + LOCAL_SIZE))
		return NULL;
	*post = (struct post){ .queue = queue, .lands = lands };
	for (size_t i = 0; i < 2; i++) {
		const uint64_t address = ARENA + (lands ? next_segment : READABLE_AT);

		post->segments[i] =
			(DAT_LMR_TRIPLET){ .lmr_context = lands ? LOCAL_KEY : READABLE_KEY,
					   .virtual_address = address,
					   .segment_length = sizes[i] };
		if (lands) {
			arena_grant(address, sizes[i]);
			next_segment += roundup(sizes[i], GUARD) + GUARD;
		}
	}
	queue->posted++;
	return post;
}

static void take_sizes(struct input *input, uint32_t sizes[2])
{
	for (size_t i = 0; i < 2; i++)
		sizes[i] = input_number(input, 3) % (1U << 18);
}

static void post_receive(struct input *input)
{
	uint32_t sizes[2];

	take_sizes(input, sizes);

	struct post *const post = prepare_post(&receives, true, sizes);

	CHECK(!post || !dapl_qp_post_receive(qp, &post->work, post->segments, sizes[1] ? 2 : 1));
}

static void post_request(struct input *input)
{
	static const uint16_t operations[REQUESTS] = {
		DAT_DTO_SEND,	      DAT_DTO_RDMA_WRITE,  DAT_DTO_RDMA_READ,
		DAT_IB_DTO_FETCH_ADD, DAT_IB_DTO_CMP_SWAP, DAT_IB_DTO_RDMA_WRITE_IMMED,
	};
	const uint32_t choice = input_number(input, 1);
	const enum request kind = choice % REQUESTS;
	uint32_t sizes[2];

	take_sizes(input, sizes);
	if (kind == FETCH_ADD || kind == COMPARE_SWAP)
		memcpy(sizes, (uint32_t[]){ sizeof(uint64_t), 0 }, sizeof(sizes));
	if (kind >= FETCH_ADD && !qp->link->peer_is_ours)
		return;

	struct post *const post =
		prepare_post(&requests, kind >= READ && kind <= COMPARE_SWAP, sizes);

	if (!post)
		return;

	const struct dapl_request request = { .operation = operations[kind],
					      .signalled = true,
					      .solicited = choice & 0x40,
					      .fenced = choice & 0x80,
					      .segment_count = sizes[1] ? 2 : 1,
					      .segments = post->segments,
					      .length = sizes[0] + sizes[1],
					      .remote_key = 1 };

	CHECK(!dapl_qp_post_request(qp, &post->work, &request));
}

/* Past the length that a receive reports, it must not have been stored to. */
static void take_back(const struct post *post, uint32_t used)
{
	for (size_t i = 0; i < 2 && post->lands; i++) {
		const DAT_LMR_TRIPLET *const segment = &post->segments[i];
		const uint32_t part = MIN(used, segment->segment_length);

		CHECK(arena_is_untouched(segment->virtual_address + part,
					 segment->segment_length - part));
		arena_revoke(segment->virtual_address, segment->segment_length);
		used -= part;
	}
}

static void check_completion(struct dapl_completion completion)
{
	struct post *const post = container_of(completion.work, struct post, work);
	struct queue *const queue = post->queue;
	const bool succeeded = completion.status == DAT_DTO_SUCCESS;
	uint32_t used = UINT32_MAX;

	CHECK(queue->completed < queue->posted && post == &queue->posts[queue->completed]);
	CHECK(!succeeded || !queue->failed);
	queue->completed++;
	queue->failed |= !succeeded;
	outcome.successes += succeeded;
	if (succeeded && queue == &receives) {
		used = completion.arrival == DAPL_WRITE_WITH_IMMEDIATE ? 0 : completion.length;
		CHECK(used <= post->segments[0].segment_length + post->segments[1].segment_length);
	}
	if (completion.arrival == DAPL_SEND_WITH_INVALIDATE) {
		CHECK(completion.immediate == WINDOW_KEY);
		arena_revoke(ARENA + WINDOW_AT, SMALL_SIZE);
	}
	take_back(post, used);
}

static void poll_engine(void)
{
	for (int i = 0; i < MAX_PASSES; i++) {
		dapl_cq_deliver(shape.request_cq);
		if (dapl_cq_restock(shape.request_cq))
			while (dapl_cq_is_stocked(shape.request_cq))
				check_completion(dapl_cq_take(shape.request_cq));
		else if (i)
			return;
	}
}

static void take_step(struct input *input)
{
	const enum step step = input_number(input, 1) % STEPS;

	if (step == POST_RECEIVE) {
		post_receive(input);
	} else if (step == POST_REQUEST) {
		post_request(input);
	} else if (step == POLL) {
		poll_engine();
	} else if (step == REACTOR_TURNS) {
		dapl_nic_idle(device.nic);
		device_turn();
	} else if (step == TIMER_EXPIRES) {
		device_expire_timer();
	} else if (step == FREE_REGION) {
		free_region(input_number(input, 1));
	} else if (step == PEER_HANGS_UP) {
		shutdown(peer_fd, SHUT_WR);
	} else {
		link_step(step - FIRST_LINK_STEP, input);
	}
}

/* Bound to the queue pair as a post would, but with no request for the peer to acknowledge. */
static struct dapl_window *open_window(void)
{
	const struct dapl_window_shape wanted = { .pd = shape.pd,
						  .privileges = DAT_MEM_PRIV_REMOTE_WRITE_FLAG,
						  .address = ARENA + WINDOW_AT,
						  .length = SMALL_SIZE,
						  .scope = DAT_RMR_SCOPE_EP };
	struct dapl_window *window;

	CHECK(!dapl_window_create(&wanted, &window) && dapl_window_key(window) == WINDOW_KEY);
	soft_find_region(device.nic, WINDOW_KEY)->pd = &qp->own_zone;
	arena_grant(wanted.address, wanted.length);
	return window;
}

void fuzz_run(struct input input)
{
	struct dapl_connection connection = { .peer = device.address };
	struct dapl_pd *foreign_zone;

	outcome = (struct outcome){};
	requests = receives = (struct queue){};
	next_segment = SEGMENTS_AT;
	shape = engine_open();
	CHECK(!dapl_pd_create(device.nic, &foreign_zone));
	CHECK(!dapl_qp_create(device.nic, NULL, &shape, &qp));
	for (enum key key = WRITABLE_KEY; key <= LOCAL_KEY; key++)
		register_region(key, key == FOREIGN_KEY ? foreign_zone : shape.pd);

	struct dapl_window *const window = open_window();
	struct soft_link *const link = link_create((uint8_t)input_number(&input, 1));

	soft_qp_attach(qp, link, &connection);
	soft_qp_start(qp);
	while (input.size)
		take_step(&input);
	poll_engine();
	device_turn();
	CHECK(outcome.ended == (qp->state == SOFT_ENDED));

	dapl_qp_halt(qp);
	poll_engine();
	link_finish();
	CHECK(requests.completed == requests.posted);
	/* The core flushes the receives that no message had begun on. */
	CHECK(receives.completed == qp->own_receives.taken);
	while (receives.completed < receives.posted)
		take_back(&receives.posts[receives.completed++], 0);
	dapl_window_destroy(window);
	arena_revoke(ARENA + WINDOW_AT, SMALL_SIZE);
	dapl_qp_destroy(qp);
	link->ops->destroy(link);
	for (enum key key = WRITABLE_KEY; key <= LOCAL_KEY; key++)
		free_region(key);
	CHECK(arena_is_untouched(ARENA, ARENA_SIZE));
	dapl_pd_destroy(foreign_zone);
	engine_close(&shape);
	device_check_idle();
}
