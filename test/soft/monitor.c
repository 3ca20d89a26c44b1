/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Memory that goes between two calls of a busy consumer is noticed, and the userfaultfd that tells
 * of it leaves the process as it was.
 */
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process.h"
#include "twins.h"

#define SIZE (256 * KIB)
#define PART (SIZE / 4)
/* More than it takes for a region to be monitored. */
#define MANY 200

static int subscribe(int fd, const void *bytes, size_t size)
{
	struct uffdio_register request = { .range = { (uintptr_t)bytes, size },
					   .mode = UFFDIO_REGISTER_MODE_WP };

	return ioctl(fd, UFFDIO_REGISTER, &request);
}

/* Skips the test where the provider could have none either. */
static int open_userfaultfd(void)
{
	const int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);

	skip_unless(fd >= 0 && !ioctl(fd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) &&
			    !subscribe(fd, map_zeros(PART), PART),
		    "this kernel gives no userfaultfd with write protection");
	return fd;
}

/* One of the VmFlags of its mapping. */
static bool has_flag(const void *byte, const char *flag)
{
	FILE *const maps = fopen("/proc/self/smaps", "re");
	bool within = false, found = false;
	char line[512];

	assert_non_null(maps);
	while (fgets(line, sizeof(line), maps)) {
		char *rest;
		const uintptr_t from = strtoumax(line, &rest, 16);

		if (*rest == '-')
			within = from <= (uintptr_t)byte &&
				 (uintptr_t)byte < strtoumax(rest + 1, NULL, 16);
		else if (within && strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0)
			found = strstr(line, flag);
	}
	fclose(maps);
	return found;
}

static bool is_monitored(const void *byte)
{
	return has_flag(byte, " uw");
}

/* 0 if there is none. */
static pid_t monitor_thread(void)
{
	pid_t thread = 0;
	glob_t names;

	assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
	for (char **path = names.gl_pathv; *path; path++) {
		FILE *const file = fopen(*path, "re");
		char name[32];

		assert_non_null(file);
		if (fgets(name, sizeof(name), file) && strcmp(name, "dapl-monitor\n") == 0)
			thread = (pid_t)strtol(*path + strlen("/proc/self/task/"), NULL, 10);
		fclose(file);
	}
	globfree(&names);
	return thread;
}

/* Polls, so that it is this thread that moves the data. */
static bool succeeds(DAT_EVD_HANDLE evd)
{
	const uint64_t give_up = now() + (uint64_t)DEADLINE;
	DAT_EVENT event;

	while (dat_evd_dequeue(evd, &event) != DAT_SUCCESS)
		assert_true(now() < give_up);
	return event.event_data.dto_completion_event_data.status == DAT_DTO_SUCCESS;
}

/* The region is the server's, and is the local memory of its own posts. */
struct use {
	const struct side *poster;
	int operation;
	size_t size;
};

static const struct use small_write = { &client, DAT_DTO_RDMA_WRITE, 8 };

static bool works(const struct use *use, const struct region *region, size_t offset)
{
	const bool is_remote = use->poster == &client && use->operation != DAT_DTO_SEND;
	const DAT_RMR_TRIPLET remote = is_remote ? remote_part(region, offset, use->size)
						 : remote_part(&client.memory, 0, use->size);
	DAT_LMR_TRIPLET at_server = local_part(region, offset, use->size);
	DAT_LMR_TRIPLET at_client = local_part(&client.memory, 0, use->size);

	if (use->operation == DAT_DTO_SEND)
		assert_ok(try_post_iov(&server, DAT_DTO_RECEIVE, 1, &at_server, NULL, 0, 0));
	assert_ok(try_post_iov(use->poster, use->operation, 1,
			       use->poster == &client ? &at_client : &at_server, &remote, 0, 0));

	const bool done = succeeds(use->poster->request_evd);

	if (use->operation == DAT_DTO_SEND)
		assert_int_equal(succeeds(server.recv_evd), done);
	return done;
}

static void use_often(const struct use *use, const struct region *region)
{
	for (int i = 0; i < MANY; i++)
		assert_true(works(use, region, 0));
}

static struct region busy_region(const struct use *use, uint8_t *bytes, size_t size)
{
	const struct region region = register_memory(&server, bytes, size, ALL_RIGHTS);

	eventually((use_often(use, &region), is_monitored(bytes)));
	return region;
}

static void unmap_part(uint8_t *part)
{
	assert_int_equal(munmap(part, PART), 0);
}

static void move_part(uint8_t *part)
{
	assert_ptr_equal(mremap(part, PART, PART, MREMAP_MAYMOVE | MREMAP_FIXED, part + SIZE),
			 part + SIZE);
}

/* As allocators do to keep the addresses. */
static void cover_part(uint8_t *part)
{
	assert_ptr_equal(
		mmap(part, PART, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), part);
}

static void lose_part(const struct use *use, void (*take_away)(uint8_t *part), bool at_once)
{
	connect_sides(&client, &server);

	const struct region region = busy_region(use, map_apart(SIZE), SIZE);

	use_often(use, &region);
	take_away(region.bytes + 2 * PART);
	/* Using the rest must not bring the hole back into favour. */
	if (!at_once)
		use_often(use, &region);
	assert_false(works(use, &region, 2 * PART));
	expect_ended(&client);
	expect_ended(&server);
	assert_ok(dat_lmr_free(region.lmr));
	assert_false(is_monitored(region.bytes));
	replace_ep(&client, NULL);
	replace_ep(&server, NULL);
}

static void lose_parts(void)
{
	static const struct use uses[] = {
		{ &client, DAT_DTO_RDMA_WRITE, 8 },   { &client, DAT_DTO_RDMA_WRITE, 3000 },
		{ &client, DAT_DTO_RDMA_READ, 100 },  { &client, DAT_IB_DTO_FETCH_ADD, 8 },
		{ &client, DAT_DTO_SEND, 8 },	      { &client, DAT_DTO_SEND, 1000 },
		{ &server, DAT_DTO_RDMA_WRITE, 100 }, { &server, DAT_DTO_RDMA_READ, 8 },
	};

	close(open_userfaultfd());
	for (const struct use *use = uses; use < uses + ARRAY_SIZE(uses); use++) {
		lose_part(use, unmap_part, true);
		lose_part(use, move_part, true);
		lose_part(use, cover_part, true);
		lose_part(use, cover_part, false);
	}
}

TEST(the_next_call_notices_over_shm, .settings = "DAPL_DBG_TYPE=0 DAPL_SOFT_LINK=shm")
{
	lose_parts();
}

TEST(the_next_call_notices_over_tcp, .settings = "DAPL_DBG_TYPE=0 DAPL_SOFT_LINK=tcp")
{
	lose_parts();
}

TEST(a_region_for_one_message_is_probed_instead, .settings = "DAPL_DBG_TYPE=0")
{
	const struct use use = { &client, DAT_DTO_RDMA_WRITE, PART };
	const struct region region = register_memory(&server, map_apart(SIZE), SIZE, ALL_RIGHTS);

	connect_sides(&client, &server);
	assert_true(works(&use, &region, 0));
	assert_false(is_monitored(region.bytes));
	cover_part(region.bytes + PART);
	assert_false(works(&use, &region, PART / 2));
	assert_ok(dat_lmr_free(region.lmr));
}

TEST(overlapping_regions_are_freed_in_turn)
{
	uint8_t *const bytes = map_apart(SIZE);

	close(open_userfaultfd());
	connect_sides(&client, &server);

	const struct region inner = busy_region(&small_write, bytes + PART + 8, PART - 16);
	const struct region outer = busy_region(&small_write, bytes, 3 * PART);

	assert_ok(dat_lmr_free(outer.lmr));
	for (size_t part = 0; part < SIZE / PART; part++)
		assert_int_equal(is_monitored(bytes + part * PART), part == 1);
	assert_ok(dat_lmr_free(inner.lmr));
	assert_false(is_monitored(bytes + PART));
	/* Only a mapping that is in one piece again can grow. */
	assert_ptr_equal(mremap(bytes, SIZE, 2 * SIZE, 0), bytes);
}

TEST(memory_of_another_userfaultfd_works_and_stays_its_own)
{
	const int fd = open_userfaultfd();

	connect_sides(&client, &server);

	uint8_t *const bytes = map_apart(SIZE);
	const struct region stale = busy_region(&small_write, bytes, SIZE);

	assert_ptr_equal(mmap(bytes, SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 bytes);
	assert_int_equal(subscribe(fd, bytes, SIZE), 0);
	assert_ok(dat_lmr_free(stale.lmr));
	assert_ok(dat_lmr_free(busy_region(&small_write, bytes, SIZE).lmr));
	assert_true(is_monitored(bytes));
	close(fd);
	assert_false(is_monitored(bytes));
}

/* A mapping that grows stays monitored beyond its region, until the last copy of the fd closes. */
TEST(a_child_holds_up_no_unmapping)
{
	int release[2];
	char byte;

	close(open_userfaultfd());
	connect_sides(&client, &server);

	uint8_t *const bytes = busy_region(&small_write, map_apart(SIZE), SIZE).bytes;

	assert_ptr_equal(mremap(bytes, SIZE, 2 * SIZE, 0), bytes);
	assert_int_equal(pipe(release), 0);
	if (!fork_child())
		_exit(munmap(bytes, SIZE) || read(release[0], &byte, 1) != 1);
	close_sides();
	assert_int_equal(munmap(bytes, 2 * SIZE), 0);
	assert_int_equal(write(release[1], "", 1), 1);
	expect_child_success();
	close(release[0]);
	close(release[1]);
}

/* An idle thread on the unmapper's CPU mostly loses it as soon as it has read the event. */
TEST(a_child_that_is_forked_during_an_event_has_a_monitor_of_its_own, OVER_SHM)
{
	cpu_set_t one = { 0 };

#ifdef __SANITIZE_THREAD__
	skip_unless(false, "TSan allows no new thread after a fork");
#endif
	close(open_userfaultfd());
	connect_sides(&client, &server);

	const struct region region = busy_region(&small_write, map_apart(SIZE), SIZE);

	eventually(monitor_thread());
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_int_equal(sched_setaffinity(monitor_thread(), sizeof(one), &one), 0);
	assert_int_equal(
		sched_setscheduler(monitor_thread(), SCHED_IDLE, &(struct sched_param){ 0 }), 0);
	for (size_t offset = 0; offset < SIZE; offset += PART) {
		unmap_part(region.bytes + offset);
		if (!fork_child()) {
			open_sides();
			connect_sides(&client, &server);
			busy_region(&small_write, map_apart(SIZE), SIZE);
			_exit(EXIT_SUCCESS);
		}
		expect_child_success();
	}
}

TEST(advice_on_a_region_is_kept)
{
	uint8_t *const bytes = map_apart(SIZE);

	close(open_userfaultfd());
	connect_sides(&client, &server);
	assert_int_equal(madvise(bytes, SIZE, MADV_RANDOM), 0);
	assert_ok(dat_lmr_free(busy_region(&small_write, bytes, SIZE).lmr));
	assert_true(has_flag(bytes, " rr"));
}

TEST(a_heap_that_shrinks_is_noticed, .settings = "DAPL_DBG_TYPE=0 MALLOC_TOP_PAD_=16777216")
{
	const uintptr_t page = (uintptr_t)getpagesize();

	close(open_userfaultfd());
	connect_sides(&client, &server);
	sbrk((intptr_t)(-(uintptr_t)sbrk(0) % page));

	/* The padding keeps malloc from moving the break meanwhile. */
	uint8_t *const bytes = sbrk(SIZE);
	const struct region region = busy_region(&small_write, bytes, SIZE);

	use_often(&small_write, &region);
	assert_ptr_equal(sbrk(-(intptr_t)PART), bytes + SIZE);
	assert_false(works(&small_write, &region, SIZE - PART));
	assert_ok(dat_lmr_free(region.lmr));
}

TEST(a_careful_engine_does_without_it, .settings = "DAPL_SOFT_CAREFUL=1")
{
	const struct region region = register_memory(&server, map_apart(SIZE), SIZE, ALL_RIGHTS);

	connect_sides(&client, &server);
	use_often(&small_write, &region);
	assert_false(is_monitored(region.bytes));
	assert_int_equal(monitor_thread(), 0);
}
