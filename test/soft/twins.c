/* SPDX-License-Identifier: BSD-2-Clause */
/* Forks the second process of a test, and keeps the two in step through memory that they share. */
#include "twins.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spy.h"

struct side *own;
bool is_parent;
pid_t twin;
uint8_t *common_memory;

static struct board {
	atomic_uint meetings[2];
	uint8_t values[2][64];
} * board;

static void *map_shared(size_t size)
{
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(bytes, MAP_FAILED);
	return bytes;
}

void fork_twins(void)
{
	struct spy *spies = map_shared(2 * sizeof(*spies));

	board = map_shared(sizeof(*board));
	common_memory = map_shared(COMMON_SIZE);
	twin = fork_child();
	is_parent = twin;
	own = is_parent ? &server : &client;
	own_spy = &spies[is_parent];
	twin_spy = &spies[!is_parent];
	if (is_parent) {
		/* Where Yama is on, a child may not read its parent unless invited. */
		prctl(PR_SET_PTRACER, twin);
	} else {
		twin = getppid();
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	}
}

void join_twins(void)
{
	meet();
	if (is_parent) {
		expect_child_success();
		return;
	}
	close_sides();
	_exit(EXIT_SUCCESS);
}

/* A child that has failed a check will not come. It is left for the fixture to reap. */
static bool has_arrived(unsigned int count)
{
	siginfo_t ended = { 0 };

	if (is_parent)
		waitid(P_PID, (id_t)twin, &ended, WEXITED | WNOHANG | WNOWAIT);
	if (board->meetings[!is_parent] >= count)
		return true;
	if (ended.si_pid)
		fail_at(HERE, "the child has ended");
	return false;
}

void meet(void)
{
	const unsigned int count = ++board->meetings[is_parent];

	/* The twin is seldom far behind, and a sleep is long. */
	for (int i = 0; i < 1000 && board->meetings[!is_parent] < count; i++)
		sched_yield();
	eventually(has_arrived(count));
}

void swap_with_twin(void *value, size_t size)
{
	assert_true(size <= sizeof(board->values[0]));
	memcpy(board->values[is_parent], value, size);
	meet();
	memcpy(value, board->values[!is_parent], size);
	meet();
}

void learn_address(bool dials)
{
	static struct sockaddr_in6 address;

	memcpy(&address, ia_attr.ia_address_ptr, address_size());
	swap_with_twin(&address, sizeof(address));
	if (dials)
		ia_attr.ia_address_ptr = (DAT_IA_ADDRESS_PTR)&address;
}

DAT_CONN_QUAL open_twins(void)
{
	DAT_CONN_QUAL qualifier;

	open_sides();
	learn_address(!is_parent);
	qualifier = is_parent ? listen_on(&server) : 0;
	swap_with_twin(&qualifier, sizeof(qualifier));
	return is_parent ? server.qualifier : qualifier;
}

void connect_twin_eps(const struct side *side, DAT_CONN_QUAL qualifier)
{
	if (is_parent)
		assert_ok(dat_cr_accept(next_request(side), side->ep, 0, NULL));
	else
		start_connect(side, qualifier);
	expect_connection(side, DAT_CONNECTION_EVENT_ESTABLISHED);
}

DAT_CONN_QUAL connect_twins(void)
{
	const DAT_CONN_QUAL qualifier = open_twins();

	connect_twin_eps(own, qualifier);
	meet();
	return qualifier;
}

struct region swap_regions(const struct region *region)
{
	struct region other = *region;

	swap_with_twin(&other, sizeof(other));
	return other;
}

void post_range(const struct side *side, int operation, const struct region *near,
		const struct region *far, size_t offset, size_t length)
{
	const DAT_RMR_TRIPLET remote = remote_part(far ? far : near, offset, length);
	DAT_LMR_TRIPLET local = local_part(near, offset, length);

	assert_ok(try_post_iov(side, operation, 1, &local, &remote, (uint64_t)operation, 0));
}

void stop_child(void)
{
	int status;

	assert_int_equal(kill(twin, SIGSTOP), 0);
	assert_int_equal(waitpid(twin, &status, WUNTRACED), twin);
	assert_true(WIFSTOPPED(status));
}

/* An error of 0 leaves the call alone. */
static void refuse(int call, int error)
{
	if (!error)
		return;

	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	assert_non_null(filter);
	/* The provider's threads too. */
	assert_int_equal(seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, true), 0);
	assert_int_equal(seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), call, 0), 0);
	assert_int_equal(seccomp_load(filter), 0);
	seccomp_release(filter);
}

void refuse_userfaultfd(void)
{
	refuse(SCMP_SYS(userfaultfd), EPERM);
}

void refuse_cross_memory_with(int read_error, int write_error)
{
	refuse(SCMP_SYS(process_vm_readv), read_error);
	refuse(SCMP_SYS(process_vm_writev), write_error);
}

void refuse_cross_memory(void)
{
	refuse_cross_memory_with(EPERM, EPERM);
}
