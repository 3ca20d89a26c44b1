/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory that the parent unmaps or protects while the software provider has it registered. */
#include <sys/mman.h>

#include "faults.h"
#include "test/soft/process.h"

#define NOTHING (-1)

/* What each process posts. The parent's memory is the one that goes. */
static const struct use {
	int parents, childs;
	size_t size;
} uses[] = {
	{ NOTHING, DAT_DTO_RDMA_WRITE, 8 },	     { NOTHING, DAT_DTO_RDMA_WRITE, 3000 },
	{ NOTHING, DAT_DTO_RDMA_WRITE, MIB },	     { NOTHING, DAT_DTO_RDMA_READ, 8 },
	{ NOTHING, DAT_DTO_RDMA_READ, 3000 },	     { NOTHING, DAT_DTO_RDMA_READ, MIB },
	{ NOTHING, DAT_IB_DTO_FETCH_ADD, 8 },	     { DAT_DTO_RECEIVE, DAT_DTO_SEND, 8 },
	{ DAT_DTO_RECEIVE, DAT_DTO_SEND, 20 * KIB }, { DAT_DTO_RECEIVE, DAT_DTO_SEND, MIB },
	{ DAT_DTO_RDMA_WRITE, NOTHING, 100 },	     { DAT_DTO_RDMA_WRITE, NOTHING, 20 * KIB },
	{ DAT_DTO_RDMA_WRITE, NOTHING, MIB },	     { DAT_DTO_RDMA_READ, NOTHING, 8 },
	{ DAT_DTO_RDMA_READ, NOTHING, MIB },	     { DAT_IB_DTO_FETCH_ADD, NOTHING, 8 },
};

struct trial {
	const struct use *use;
	struct side side;
	struct region near, far;
};

static struct region new_remote_region(size_t size)
{
	return register_memory(own, map_apart(size), size, ALL_RIGHTS);
}

static struct trial new_trial(const struct use *use, DAT_CONN_QUAL qualifier)
{
	struct trial trial = { .use = use, .side = with_new_ep(own) };

	connect_twin_eps(&trial.side, qualifier);
	trial.near = new_remote_region(use->size);
	trial.far = swap_regions(&trial.near);
	return trial;
}

static int own_operation(const struct trial *trial)
{
	return is_parent ? trial->use->parents : trial->use->childs;
}

static void start(const struct trial *trial)
{
	if (own_operation(trial) != NOTHING)
		post_range(&trial->side, own_operation(trial), &trial->near, &trial->far, 0,
			   trial->use->size);
}

static void expect_outcome(const struct trial *trial, bool success)
{
	const int operation = own_operation(trial);

	if (operation == NOTHING)
		return;

	const DAT_DTO_COMPLETION_EVENT_DATA done =
		next_completion(operation == DAT_DTO_RECEIVE ? own->recv_evd : own->request_evd);

	if ((done.status == DAT_DTO_SUCCESS) != success)
		fail_at(HERE, "use %td has status %d", trial->use - uses, done.status);
}

/* The parent's thread drives the engine until both have come here. */
static void meet_polling(void)
{
	atomic_uint *arrivals = (atomic_uint *)common_memory;
	const unsigned int count = ++arrivals[is_parent];
	const uint64_t give_up = now() + (uint64_t)DEADLINE;
	DAT_EVENT event;

	while (arrivals[!is_parent] < count) {
		assert_error(dat_evd_dequeue(own->cr_evd, &event), DAT_QUEUE_EMPTY);
		assert_true(now() < give_up);
	}
}

static void take_away(const struct region *region, bool protecting)
{
	if (is_parent)
		assert_int_equal(protecting ? mprotect(region->bytes, region->size, PROT_NONE)
					    : munmap(region->bytes, region->size),
				 0);
}

/* Enough for a region to be leased. */
#define OFTEN 40

/* Each use works, and fails after the memory has gone and the child has paused that long. */
static void try_every_use(void (*pass_time)(void), int times, unsigned int pause)
{
	const DAT_CONN_QUAL qualifier = open_twins();
	struct trial trials[2 * ARRAY_SIZE(uses)];

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		trials[i] = new_trial(&uses[i / 2], qualifier);
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		for (int time = 0; time < times; time++) {
			start(&trials[i]);
			expect_outcome(&trials[i], true);
		}
		pass_time();
		take_away(&trials[i].near, i % 2);
	}
	pass_time();
	if (!is_parent)
		sleep_for(pause);
	pass_time();
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		start(&trials[i]);
		if (!is_parent)
			expect_outcome(&trials[i], false);
		pass_time();
		if (is_parent)
			expect_outcome(&trials[i], false);
		expect_ended(&trials[i].side);
		meet();
	}
	if (is_parent)
		expect_still_usable();
}

/* Far longer than a lease, even on a busy machine. */
#define LONG_PAUSE (500 * MILLISECONDS)
#define QUIETLY .settings = "DAPL_DBG_TYPE=0"

TWIN_TEST(while_the_owner_is_away, QUIETLY, try_every_use(meet, 1, LONG_PAUSE))
TWIN_TEST(while_the_owner_polls, QUIETLY, try_every_use(meet_polling, OFTEN, LONG_PAUSE))
TWIN_TEST(where_the_kernel_will_not_tell, QUIETLY,
	  (refuse_userfaultfd(), try_every_use(meet_polling, OFTEN, LONG_PAUSE)))
TWIN_TEST(where_the_kernel_will_not_copy, QUIETLY,
	  (refuse_cross_memory(), try_every_use(meet, 1, LONG_PAUSE)))
TWIN_TEST(with_no_pause_if_told_to_be_careful, .settings = "DAPL_DBG_TYPE=0 DAPL_SOFT_CAREFUL=1",
	  try_every_use(meet_polling, OFTEN, 0))

/* The parent unmaps while the library's thread is copying. */
static void unmap_under_reads(void)
{
	static const struct use sizes[] = { { NOTHING, DAT_DTO_RDMA_READ, 1500 },
					    { NOTHING, DAT_DTO_RDMA_READ, 100 * KIB } };
	const DAT_CONN_QUAL qualifier = open_twins();

	for (size_t round = 0; round < 20; round++) {
		const struct trial trial = new_trial(&sizes[round % 2], qualifier);

		if (is_parent) {
			sleep_for(QUIET);
			take_away(&trial.near, round % 4 > 1);
		} else {
			for (int i = 1; i < DEFAULT_DEPTH; i++)
				start(&trial);
			do
				start(&trial);
			while (next_completion(own->request_evd).status == DAT_DTO_SUCCESS);
			for (int i = 1; i < DEFAULT_DEPTH; i++)
				expect_outcome(&trial, false);
		}
		meet();
		expect_ended(&trial.side);
	}
}

TWIN_TEST(in_the_middle_of_a_stream, QUIETLY, unmap_under_reads())

/* As when an allocator shrinks the heap under a cached registration. */
TEST(the_rest_of_a_region_stays_usable)
{
	own = &server;

	const struct region target = new_remote_region(MIB);

	connect_sides(&client, &server);
	assert_int_equal(munmap(target.bytes + 128 * KIB, 64 * KIB), 0);
	fill_pattern(client.memory.bytes, 64 * KIB, 1);
	for (size_t offset = 0; offset <= 256 * KIB; offset += 256 * KIB) {
		const DAT_RMR_TRIPLET remote = remote_part(&target, offset, 64 * KIB);
		DAT_LMR_TRIPLET local = local_part(&client.memory, 0, 64 * KIB);

		assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
		expect_done(&client, DAT_DTO_RDMA_WRITE, 1, 64 * KIB);
		expect_pattern(target.bytes + offset, 64 * KIB, 1);
	}
	assert_ok(dat_lmr_free(target.lmr));
}
