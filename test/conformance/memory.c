/* SPDX-License-Identifier: BSD-2-Clause */
/* Protection zones and memory registration. */
#include <stdlib.h>
#include <sys/mman.h>

#include "fixture/fixture.h"

/* Writes a pattern into a region of the server, and finds it there. */
static void expect_writable(const struct region *target, size_t seed)
{
	const DAT_RMR_TRIPLET remote = remote_part(target, 0, target->size);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, target->size);

	fill_pattern(client.memory.bytes, target->size, seed);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, seed, 0));
	expect_done(&client, DAT_DTO_RDMA_WRITE, seed, target->size);
	expect_pattern(target->bytes, target->size, seed);
}

TEST(a_pz_is_freed_only_when_unused)
{
	const DAT_RETURN in_use = ERROR_CODE(DAT_INVALID_STATE, DAT_INVALID_STATE_PZ_IN_USE);
	struct side side = client;
	DAT_PZ_PARAM param;
	DAT_HANDLE user;

	assert_ok(dat_pz_create(side.ia, &side.pz));
	assert_ok(dat_pz_query(side.pz, DAT_PZ_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, side.ia);

	user = new_region(&side, KIB).lmr;
	assert_code(dat_pz_free(side.pz), in_use);
	assert_ok(dat_lmr_free(user));
	user = with_new_ep(&side).ep;
	assert_code(dat_pz_free(side.pz), in_use);
	assert_ok(dat_ep_free(user));
	user = new_srq(&side, 4);
	assert_code(dat_pz_free(side.pz), in_use);
	assert_ok(dat_srq_free(user));
	assert_ok(dat_pz_free(side.pz));
}

TEST(an_lmr_reports_what_was_registered)
{
	const DAT_MEM_PRIV_FLAGS rights = DAT_MEM_PRIV_READ_FLAG;
	uint8_t *start = map_zeros(8 * KIB) + 13;
	struct region region;
	DAT_LMR_PARAM param;
	DAT_VADDR address;
	DAT_VLEN length;

	assert_ok(dat_lmr_create(client.ia, DAT_MEM_TYPE_VIRTUAL,
				 (DAT_REGION_DESCRIPTION){ .for_va = start }, 5000, client.pz,
				 rights, DAT_VA_TYPE_VA, &region.lmr, &region.local_key,
				 &region.remote_key, &length, &address));
	assert_int_equal(address, (uintptr_t)start);
	assert_int_equal(length, 5000);

	memset(&param, 0xa5, sizeof(param));
	assert_ok(dat_lmr_query(region.lmr, DAT_LMR_FIELD_ALL, &param));
	assert_ptr_equal(param.ia_handle, client.ia);
	assert_ptr_equal(param.pz_handle, client.pz);
	assert_ptr_equal(param.region_desc.for_va, start);
	assert_int_equal(param.mem_type, DAT_MEM_TYPE_VIRTUAL);
	assert_int_equal(param.va_type, DAT_VA_TYPE_VA);
	assert_int_equal(param.mem_priv, rights);
	assert_int_equal(param.length, 5000);
	assert_int_equal(param.lmr_context, region.local_key);
	assert_int_equal(param.rmr_context, region.remote_key);
	assert_int_equal(param.registered_address, address);
	assert_int_equal(param.registered_size, length);
}

TEST(the_last_three_outputs_are_optional)
{
	struct region region;

	assert_ok(dat_lmr_create(client.ia, DAT_MEM_TYPE_VIRTUAL,
				 (DAT_REGION_DESCRIPTION){ .for_va = map_zeros(KIB) }, KIB,
				 client.pz, ALL_RIGHTS, DAT_VA_TYPE_VA, &region.lmr,
				 &region.local_key, NULL, NULL, NULL));
	assert_ok(dat_lmr_free(region.lmr));
}

TEST(synchronising_succeeds)
{
	const DAT_LMR_TRIPLET segment = local_part(&client.memory, 0, KIB);

	assert_ok(dat_lmr_sync_rdma_read(client.ia, &segment, 1));
	assert_ok(dat_lmr_sync_rdma_write(client.ia, &segment, 1));
}

TEST(any_memory_can_be_registered)
{
	static uint8_t in_data[3000], *on_heap;
	uint8_t on_stack[3000];
	uint8_t *places[] = { in_data, on_stack, map_zeros(sizeof(in_data)), NULL };

	places[3] = on_heap = malloc(sizeof(in_data));
	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct region region =
			register_memory(&server, places[i] + 1, sizeof(in_data) - 1, ALL_RIGHTS);

		expect_writable(&region, i);
		assert_ok(dat_lmr_free(region.lmr));
	}
	free(on_heap);
}

TEST(overlapping_regions_are_independent)
{
	const struct region whole = new_region(&server, 16 * KIB);
	const struct region same = register_memory(&server, whole.bytes, whole.size, ALL_RIGHTS);
	const struct region nested = register_memory(&server, whole.bytes + 100, 5000, ALL_RIGHTS);
	const struct region across = register_memory(&server, whole.bytes + 4000, 9000, ALL_RIGHTS);

	connect_sides(&client, &server);
	expect_writable(&whole, 1);
	assert_ok(dat_lmr_free(whole.lmr));
	expect_writable(&same, 2);
	assert_ok(dat_lmr_free(same.lmr));
	expect_writable(&nested, 3);
	assert_ok(dat_lmr_free(nested.lmr));
	expect_writable(&across, 4);
}

/* MPI libraries take this bare code as their cue to copy a constant buffer. */
TEST(read_only_memory_is_refused_for_writing)
{
	struct side reader = client;
	uint8_t *constant = map_zeros(SLOT_SIZE);

	fill_pattern(constant, SLOT_SIZE, 1);
	assert_int_equal(mprotect(constant, SLOT_SIZE, PROT_READ), 0);
	assert_code(
		try_register(&client, constant, SLOT_SIZE, DAT_MEM_PRIV_ALL_FLAG, &reader.memory),
		DAT_INSUFFICIENT_RESOURCES);

	reader.memory = register_memory(&client, constant, SLOT_SIZE, DAT_MEM_PRIV_LOCAL_READ_FLAG);
	connect_sides(&client, &server);
	post(&reader, DAT_DTO_RDMA_WRITE, 0, SLOT_SIZE);
	expect_done(&reader, DAT_DTO_RDMA_WRITE, 0, SLOT_SIZE);
	expect_pattern(slot(&server, 0), SLOT_SIZE, 1);
}

TEST(inaccessible_memory_is_refused)
{
	uint8_t *bytes = map_zeros(128 * KIB);
	struct region region;

	assert_int_equal(mprotect(bytes + 64 * KIB, 64 * KIB, PROT_NONE), 0);
	assert_int_not_equal(try_register(&client, bytes, 128 * KIB, ALL_RIGHTS, &region),
			     DAT_SUCCESS);
	assert_int_not_equal(try_register(&client, bytes, SIZE_MAX, ALL_RIGHTS, &region),
			     DAT_SUCCESS);
	assert_ok(try_register(&client, bytes, 64 * KIB, ALL_RIGHTS, &region));
}

/* A registration cache frees its entries after their memory has gone. */
TEST(an_lmr_may_outlive_its_memory)
{
	const struct region stale = new_region(&server, 16 * KIB);
	struct region fresh;

	connect_sides(&client, &server);
	expect_writable(&stale, 1);
	assert_ptr_equal(mmap(stale.bytes, stale.size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 stale.bytes);
	fresh = register_memory(&server, stale.bytes, stale.size, ALL_RIGHTS);
	expect_writable(&fresh, 2);
	assert_ok(dat_lmr_free(stale.lmr));
	expect_writable(&fresh, 3);
}

/* As many as MVAPICH2 caches. */
TEST(many_regions_keep_their_keys)
{
	static struct region regions[1100];

	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
		regions[i] = register_memory(&server, server.memory.bytes + i * 64, 64, ALL_RIGHTS);
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++) {
		if (i % 100 == 99)
			expect_writable(&regions[i], i);
		assert_ok(dat_lmr_free(regions[i].lmr));
	}
}
