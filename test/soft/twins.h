/* SPDX-License-Identifier: BSD-2-Clause */
/* Tests in which two processes run the same body, each on its own side of a connection. */
#ifndef TEST_SOFT_TWINS_H
#define TEST_SOFT_TWINS_H

#include "test/conformance/fixture/fixture.h"

#define OVER_SHM .settings = "DAPL_SOFT_LINK=shm"
#define OVER_TCP .settings = "DAPL_SOFT_LINK=tcp"

/* The parent has `server` and the child `client`, as `own`. A test's process is its own. */
#define TWIN_TEST(name, link, body) \
	TEST(name, link, .bare = true) \
	{ \
		fork_twins(); \
		body; \
		join_twins(); \
	}

#define TWIN_TEST_ON_BOTH_LINKS(name) \
	static void name(void); \
	TWIN_TEST(name##_over_shm, OVER_SHM, name()) \
	TWIN_TEST(name##_over_tcp, OVER_TCP, name()) \
	static void name(void)

/* Shared memory moves bulk data in two ways, and the ring is the second. */
#define TWIN_TEST_ON_EVERY_PATH(name) \
	static void name(void); \
	TWIN_TEST(name##_through_the_ring, OVER_SHM, (refuse_cross_memory(), name())) \
	TWIN_TEST_ON_BOTH_LINKS(name)

extern struct side *own;
extern bool is_parent;
extern pid_t twin;

/* Zeros that both processes see, at one address. Each may register it. */
#define COMMON_SIZE (8 * MIB)
extern uint8_t *common_memory;

/* The sides are not open until connect_twins(), which uses the settings of that moment. */
void fork_twins(void);
/* The child exits here. */
void join_twins(void);
/* Returns once both have called it, and makes no DAT call. */
void meet(void);
/* Replaces the value with the one that the twin passes. */
void swap_with_twin(void *value, size_t size);

/* Both call it with their sides open. The one that dials then has the other's IA address. */
void learn_address(bool dials);
/* Opens the sides, and gives the qualifier on which the parent listens. */
DAT_CONN_QUAL open_twins(void);
/* Both pass an endpoint of their own. */
void connect_twin_eps(const struct side *side, DAT_CONN_QUAL qualifier);
DAT_CONN_QUAL connect_twins(void);
/* The twin's region, for remote_part(). */
struct region swap_regions(const struct region *region);

/* The cookie is the operation. The remote region is null for a send or a receive. */
void post_range(const struct side *side, int operation, const struct region *near,
		const struct region *far, size_t offset, size_t length);
#define expect_range(side, operation, length) expect_done(side, operation, operation, length)

/* Parent only. Returns once every thread of the child has stopped. */
void stop_child(void);

/* From now on the kernel refuses this process's process_vm_readv and process_vm_writev. */
void refuse_cross_memory(void);
void refuse_cross_memory_with(int read_error, int write_error);
/* As in a container with the default filter. */
void refuse_userfaultfd(void);

#endif
