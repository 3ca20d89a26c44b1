/* SPDX-License-Identifier: BSD-2-Clause */
/* What only a DAT 1.2 consumer can ask, or gets another answer to. It runs on ofa-v2-soft. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dat/dat_registry.h>
#include <dat/udat.h>

#define CASE(name) static void name(__attribute__((unused)) void **state)
#define assert_ok(call) assert_int_equal(call, DAT_SUCCESS)
#define assert_fails(call, code) assert_int_equal(call, DAT_CLASS_ERROR | (code))

/* Cut to 32 bits, this would be a valid length. */
#define TOO_LONG (UINT64_C(1) << 32 | 8)

static const DAT_CONTEXT cookie;
static char name[] = "ofa-v2-soft", memory[64];
static DAT_HANDLE ia, pz, evd, ep;
static DAT_LMR_TRIPLET whole = { .segment_length = sizeof(memory) };

static DAT_RETURN register_memory(DAT_MEM_PRIV_FLAGS privileges, DAT_LMR_HANDLE *lmr)
{
	return dat_lmr_create(ia, DAT_MEM_TYPE_VIRTUAL,
			      (DAT_REGION_DESCRIPTION){ .for_va = memory }, sizeof(memory), pz,
			      privileges, lmr, &whole.lmr_context, NULL, NULL,
			      &whole.virtual_address);
}

static int set_up(__attribute__((unused)) void **state)
{
	DAT_HANDLE async = NULL, lmr, connections;

	return dat_ia_open(name, 8, &async, &ia) || dat_pz_create(ia, &pz) ||
	       register_memory(DAT_MEM_PRIV_ALL_FLAG, &lmr) ||
	       dat_evd_create(ia, 64, NULL, DAT_EVD_DTO_FLAG | DAT_EVD_RMR_BIND_FLAG, &evd) ||
	       dat_evd_create(ia, 8, NULL, DAT_EVD_CONNECTION_FLAG, &connections) ||
	       dat_ep_create(ia, pz, evd, evd, connections, NULL, &ep);
}

CASE(lengths_are_never_cut)
{
	DAT_LMR_TRIPLET segment = whole;
	DAT_EP_PARAM param;

	segment.segment_length = TOO_LONG;
	assert_fails(dat_ep_post_recv(ep, 1, &segment, cookie, 0), DAT_LENGTH_ERROR);
	assert_fails(dat_ep_post_rdma_write(ep, 1, &segment, cookie, &(DAT_RMR_TRIPLET){ 0 }, 0),
		     DAT_LENGTH_ERROR);
	assert_ok(dat_lmr_sync_rdma_read(ia, &segment, 1));
	assert_ok(dat_ep_query(ep, DAT_EP_FIELD_ALL, &param));
	param.ep_attr.max_message_size = TOO_LONG;
	assert_fails(dat_ep_modify(ep, DAT_EP_FIELD_EP_ATTR_MAX_MESSAGE_SIZE, &param),
		     DAT_INVALID_PARAMETER | DAT_INVALID_ARG3);
}

CASE(a_count_past_the_limit_is_refused_unread)
{
	assert_fails(dat_ep_post_recv(ep, INT32_MAX, &whole, cookie, 0),
		     DAT_INVALID_PARAMETER | DAT_INVALID_ARG2);
	assert_fails(dat_ep_post_recv(ep, -1, &whole, cookie, 0),
		     DAT_INVALID_PARAMETER | DAT_INVALID_ARG2);
}

CASE(idle_means_idle_and_empty_segments_do_not_count)
{
	DAT_LMR_TRIPLET segments[20] = { [7] = whole };
	DAT_BOOLEAN recv_idle, request_idle;

	assert_ok(dat_ep_post_recv(ep, 20, segments, cookie, 0));
	assert_ok(dat_ep_get_status(ep, NULL, &recv_idle, &request_idle));
	assert_int_equal(recv_idle, DAT_FALSE);
	assert_int_equal(request_idle, DAT_TRUE);
}

CASE(arguments_are_blamed_by_their_own_positions)
{
	DAT_LMR_TRIPLET unknown = whole;
	DAT_RMR_HANDLE rmr;

	unknown.lmr_context = ~whole.lmr_context;
	assert_fails(register_memory(DAT_MEM_PRIV_ALL_FLAG, NULL),
		     DAT_INVALID_PARAMETER | DAT_INVALID_ARG7);
	assert_ok(dat_rmr_create(pz, &rmr));
	assert_fails(dat_rmr_bind(rmr, &unknown, 0, ep, cookie, 0, NULL),
		     DAT_INVALID_PARAMETER | DAT_INVALID_ARG2);
}

CASE(undefined_mask_bits_stay_errors)
{
	DAT_EP_PARAM param = { 0 };
	DAT_IA_ATTR attr;

	for (int bit = 35; bit < 64; bit++)
		assert_fails(dat_ia_query(ia, NULL, UINT64_C(1) << bit, &attr, 0, NULL),
			     DAT_INVALID_PARAMETER | DAT_INVALID_ARG3);
	assert_fails(dat_ep_modify(ep, 0x800, &param), DAT_INVALID_PARAMETER | DAT_INVALID_ARG2);
}

#define assert_named(type, subtype) \
	do { \
		const char *type_name, *subtype_name; \
		assert_ok(dat_strerror(DAT_CLASS_ERROR | (type) | (subtype), &type_name, \
				       &subtype_name)); \
		assert_string_equal(type_name, #type); \
		assert_string_equal(subtype_name, #subtype); \
	} while (0)

CASE(statuses_are_named_on_both_sides_of_each_gap)
{
	const char *text;

	assert_named(DAT_INVALID_HANDLE, DAT_INVALID_HANDLE_SRQ);
	assert_named(DAT_INVALID_HANDLE, DAT_INVALID_HANDLE1);
	assert_named(DAT_INVALID_STATE, DAT_INVALID_STATE_SRQ_IN_USE);
	assert_named(DAT_PRIVILEGES_VIOLATION, DAT_PRIVILEGES_READ);
	assert_named(DAT_NOT_IMPLEMENTED, DAT_THREAD_SAFETY_NOT_FOUND);
	assert_int_not_equal(dat_strerror(DAT_THREAD_SAFETY_NOT_FOUND + 1, &text, &text), 0);
}

static void expect_remedy(const char *expected)
{
	const char *(*reason)(const char **, const char **) =
		dlsym(RTLD_DEFAULT, "dat_failure_reason");
	const char *remedy;

	reason(NULL, &remedy);
	assert_string_equal(remedy, expected);
}

CASE(other_versions_are_refused)
{
	__typeof__(dat_ia_openv) *open_with_libdat2 =
		dlsym(dlopen("libdat2.so.2", RTLD_NOW), "dat_ia_openv");
	const DAT_PROVIDER_INFO info = { "old", 1, 2, DAT_FALSE };
	DAT_HANDLE async = NULL, other;

	assert_fails(dat_ia_openv(name, 8, &async, &other, 2, 0, DAT_FALSE),
		     DAT_PROVIDER_NOT_FOUND | DAT_MAJOR_NOT_FOUND);
	expect_remedy("link it with -ldat2, or have it load libdat2.so.2");
	assert_fails(dat_ia_openv(name, 8, &async, &other, 1, 3, DAT_FALSE),
		     DAT_PROVIDER_NOT_FOUND | DAT_MINOR_NOT_FOUND);
	expect_remedy("rebuild it with this library's <dat/udat.h>");
	assert_int_not_equal(open_with_libdat2(name, 8, &async, &other, 1, 2, DAT_FALSE),
			     DAT_SUCCESS);
	expect_remedy("link it with -ldat, or have it load libdat.so.1");
	assert_fails(dat_registry_add_provider((const void *)memory, &info),
		     DAT_MODEL_NOT_SUPPORTED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lengths_are_never_cut),
		cmocka_unit_test(a_count_past_the_limit_is_refused_unread),
		cmocka_unit_test(idle_means_idle_and_empty_segments_do_not_count),
		cmocka_unit_test(arguments_are_blamed_by_their_own_positions),
		cmocka_unit_test(undefined_mask_bits_stay_errors),
		cmocka_unit_test(statuses_are_named_on_both_sides_of_each_gap),
		cmocka_unit_test(other_versions_are_refused),
	};

	return cmocka_run_group_tests(tests, set_up, NULL) != 0;
}
