/* SPDX-License-Identifier: BSD-2-Clause */
/* An LMR made from an LMR covers the same memory, with a zone, rights and a life of its own. */
#include "fixture/fixture.h"

/* The length is to be ignored. */
static DAT_RETURN try_derive(const struct side *side, DAT_LMR_HANDLE model,
			     DAT_MEM_PRIV_FLAGS rights, struct region *region)
{
	DAT_VADDR address;
	DAT_VLEN length;

	return_if_error(dat_lmr_create(side->ia, DAT_MEM_TYPE_LMR,
				       (DAT_REGION_DESCRIPTION){ .for_lmr_handle = model }, 0,
				       side->pz, rights, DAT_VA_TYPE_VA, &region->lmr,
				       &region->local_key, &region->remote_key, &length, &address));
	region->bytes = (uint8_t *)(uintptr_t)address;
	region->size = length;
	return DAT_SUCCESS;
}

TEST(it_has_its_own_zone_and_rights_and_outlives_its_model)
{
	struct side elsewhere = server;
	struct region derived = {};
	DAT_LMR_PARAM param;

	assert_ok(dat_pz_create(server.ia, &elsewhere.pz));

	const struct region model =
		register_memory(&elsewhere, map_zeros(KIB), KIB, DAT_MEM_PRIV_LOCAL_READ_FLAG);

	assert_ok(try_derive(&server, model.lmr, ALL_RIGHTS, &derived));
	assert_ptr_equal(derived.bytes, model.bytes);
	assert_int_equal(derived.size, KIB);
	assert_ok(dat_lmr_query(derived.lmr, DAT_LMR_FIELD_ALL, &param));
	assert_int_equal(param.mem_type, DAT_MEM_TYPE_LMR);
	assert_ptr_equal(param.region_desc.for_lmr_handle, model.lmr);
	assert_int_equal(param.length, KIB);
	assert_ok(dat_lmr_free(model.lmr));

	const DAT_RMR_TRIPLET remote = remote_part(&derived, 0, KIB);
	DAT_LMR_TRIPLET local = local_part(&client.memory, 0, KIB);

	connect_sides(&client, &server);
	fill_pattern(client.memory.bytes, KIB, 1);
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
	expect_done(&client, DAT_DTO_RDMA_WRITE, 1, KIB);
	expect_pattern(model.bytes, KIB, 1);
}

TEST(its_model_must_be_a_live_lmr_of_the_same_ia)
{
	const struct region freed = new_region(&server, KIB);
	const DAT_HANDLE models[] = { NULL, freed.lmr, server.pz, client.memory.lmr };
	struct region derived;

	assert_ok(dat_lmr_free(freed.lmr));
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		assert_error(try_derive(&server, models[i], ALL_RIGHTS, &derived),
			     DAT_INVALID_HANDLE);
}
