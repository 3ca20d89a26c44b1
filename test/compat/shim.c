/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Puts the conformance suite's DAT 2.0 calls through libdat.so.1. Each DAT 1.2 structure that the
 * library fills has guard bytes after it. The calls that differ only in their status come from
 * dat/compat/unchanged.c, turned round by the first two functions here.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/param.h>

#include "dat/compat/compat.h"
#include "test/conformance/fixture/fixture.h"

#define POISON 0xa5
#define GUARD_SIZE 128

static void *find(const char *name, const char *version)
{
	void *function = dlvsym(RTLD_DEFAULT, name, version);

	if (!function)
		abort();
	return function;
}

void *dat1_find_in_libdat2(const char *name)
{
	return find(name, "DAT_1.2");
}

DAT_RETURN dat1_failure(DAT_RETURN status)
{
	const DAT_RETURN subtype = DAT_GET_SUBTYPE(status);

	return status + (subtype >= 0x1a) + (subtype >= 0x57);
}

/* Integers, pointers and small structures are passed alike with and without a prototype. */
#define CALL(name, version, ...) \
	({ \
		static _Thread_local DAT_RETURN (*function)(void *, ...); \
		if (!function) \
			function = find(name, version); \
		function(__VA_ARGS__); \
	})
#define OLD(...) dat1_status(CALL(__func__, "DAT_1.2", __VA_ARGS__))
/* Supplies the members that DAT 1.2 lacks. */
#define NEW(...) CALL(__func__, "DAT_2.0", __VA_ARGS__)

static void check_guard(const uint8_t *guard)
{
	for (size_t i = 0; i < GUARD_SIZE; i++)
		if (guard[i] != POISON)
			fail_at(HERE, "libdat.so.1 wrote %zu bytes past a structure", i + 1);
}

#define GUARDED(type, name) \
	struct { \
		type value; \
		uint8_t guard[GUARD_SIZE]; \
	} name##_room; \
	memset(&name##_room, POISON, sizeof(name##_room)); \
	__typeof__(type) *const name = &name##_room.value
#define CHECKED(name, status) \
	({ \
		const DAT_RETURN checked = (status); \
		check_guard(name##_room.guard); \
		checked; \
	})

/* A query through both libraries, of an object that stands still, must give the same. */
#define SAME(member) assert_int_equal((uintptr_t)from->member, (uintptr_t)to->member)
#define EACH_4(take, a, b, c, d) \
	take(a); \
	take(b); \
	take(c); \
	take(d)

/* Takes `count` bits out of a mask, from `first` upwards. */
static DAT_UINT64 old_mask(DAT_UINT64 mask, DAT_UINT64 first, unsigned int count)
{
	return (mask & (first - 1)) | ((mask >> count) & ~(first - 1));
}

DAT_RETURN dat_ia_openv(DAT_NAME_PTR name, DAT_COUNT async_evd_length, DAT_EVD_HANDLE *async_evd,
			DAT_IA_HANDLE *ia, DAT_UINT32 major, DAT_UINT32 minor,
			DAT_BOOLEAN thread_safe)
{
	return OLD(name, async_evd_length, async_evd, ia, major - 1, minor + 2, thread_safe);
}

static void compare_adapter(const DAT_IA_ATTR *to, const struct dat1_ia_attr *from)
{
	assert_memory_equal(to, from, offsetof(DAT_IA_ATTR, max_lmr_block_size));
	EACH_4(SAME, max_lmr_block_size, max_lmr_virtual_address, max_pzs, max_message_size);
	EACH_4(SAME, max_rdma_size, max_rmrs, max_rmr_target_address, max_srqs);
	assert_memory_equal(&to->max_srqs, &from->max_srqs, 9 * sizeof(DAT_COUNT));
	EACH_4(SAME, num_transport_attr, transport_attr, num_vendor_attr, vendor_attr);
}

static void compare_provider(const DAT_PROVIDER_ATTR *to, const struct dat1_provider_attr *from)
{
	assert_string_equal(to->provider_name, from->provider_name);
	assert_int_equal(from->dapl_version_major, 1);
	assert_int_equal(from->dapl_version_minor, 2);
	assert_memory_equal(&to->is_thread_safe, &from->is_thread_safe,
			    offsetof(DAT_PROVIDER_ATTR, rdma_write_for_rdma_read_req) -
				    offsetof(DAT_PROVIDER_ATTR, is_thread_safe));
	EACH_4(SAME, lmr_mem_types_supported, rdma_write_for_rdma_read_req,
	       num_provider_specific_attr, provider_specific_attr);
}

/* Two of the parameters have the names of the fixture's globals. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
DAT_RETURN dat_ia_query(DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async_evd, DAT_IA_ATTR_MASK ia_mask,
			DAT_IA_ATTR *ia_attr, DAT_PROVIDER_ATTR_MASK provider_mask,
			DAT_PROVIDER_ATTR *provider_attr)
{
	GUARDED(struct dat1_ia_attr, old_adapter);
	GUARDED(struct dat1_provider_attr, old_provider);
	return_if_error(CHECKED(
		old_adapter, OLD(ia, async_evd, old_mask(ia_mask, DAT_IA_FIELD_IA_ZB_SUPPORTED, 3),
				 ia_attr ? old_adapter : NULL, old_mask(provider_mask, 1 << 24, 5),
				 provider_attr ? old_provider : NULL)));
	return_if_error(CHECKED(old_provider,
				NEW(ia, NULL, ia_mask, ia_attr, provider_mask, provider_attr)));
	if (ia_mask && ia_attr)
		compare_adapter(ia_attr, old_adapter);
	if (provider_mask && provider_attr)
		compare_provider(provider_attr, old_provider);
	return DAT_SUCCESS;
}
#pragma GCC diagnostic pop

/* A query of `handle` into `param` through both libraries, as `from` and `to`. */
#define QUERY(type, handle, mask, param) \
	GUARDED(type, from); \
	__typeof__(param) const to = (param); \
	return_if_error(CHECKED(from, OLD(handle, mask, to ? from : NULL))); \
	return_if_error(to ? NEW(handle, (DAT_UINT64)(mask), to) : DAT_INTERNAL_ERROR)

DAT_RETURN dat_lmr_create(DAT_IA_HANDLE ia, DAT_MEM_TYPE type, DAT_REGION_DESCRIPTION region,
			  DAT_VLEN length, DAT_PZ_HANDLE pz, DAT_MEM_PRIV_FLAGS privileges,
			  DAT_VA_TYPE va_type, DAT_LMR_HANDLE *lmr, DAT_LMR_CONTEXT *lmr_context,
			  DAT_RMR_CONTEXT *rmr_context, DAT_VLEN *registered_length,
			  DAT_VADDR *registered_address)
{
	if (va_type != DAT_VA_TYPE_VA)
		return DAT_MODEL_NOT_SUPPORTED;
	return OLD(ia, type, region, length, pz, privileges, lmr, lmr_context, rmr_context,
		   registered_length, registered_address);
}

DAT_RETURN dat_lmr_query(DAT_LMR_HANDLE lmr, DAT_LMR_PARAM_MASK mask, DAT_LMR_PARAM *param)
{
	QUERY(struct dat1_lmr_param, lmr, old_mask(mask, DAT_LMR_FIELD_VA_TYPE, 1), param);
	EACH_4(SAME, ia_handle, mem_type, region_desc.for_va, length);
	EACH_4(SAME, pz_handle, mem_priv, lmr_context, rmr_context);
	SAME(registered_size);
	SAME(registered_address);
	return DAT_SUCCESS;
}

DAT_RETURN dat_rmr_query(DAT_RMR_HANDLE rmr, DAT_RMR_PARAM_MASK mask, DAT_RMR_PARAM *param)
{
	QUERY(struct dat1_rmr_param, rmr, mask & 0x1f, param);
	EACH_4(SAME, ia_handle, pz_handle, mem_priv, rmr_context);
	SAME(lmr_triplet.lmr_context);
	SAME(lmr_triplet.virtual_address);
	SAME(lmr_triplet.segment_length);
	return DAT_SUCCESS;
}

DAT_RETURN dat_cno_query(DAT_CNO_HANDLE cno, DAT_CNO_PARAM_MASK mask, DAT_CNO_PARAM *param)
{
	QUERY(struct dat1_cno_param, cno, MIN(mask, 3), param);
	COPY(ia_handle);
	to->proxy.agent = from->agent;
	return DAT_SUCCESS;
}

DAT_RETURN dat_srq_query(DAT_SRQ_HANDLE srq, DAT_SRQ_PARAM_MASK mask, DAT_SRQ_PARAM *param)
{
	QUERY(DAT_SRQ_PARAM, srq, mask, param);
	*to = *from;
	to->srq_state = from->srq_state == 0 ? DAT_SRQ_STATE_OPERATIONAL : DAT_SRQ_STATE_ERROR;
	return DAT_SUCCESS;
}

#define COPY_EP_ATTR() \
	do { \
		EACH_4(COPY, service_type, max_message_size, max_rdma_size, \
		       ep_transport_specific); \
		memcpy(&to->qos, &from->qos, 13 * sizeof(DAT_COUNT)); \
		COPY(ep_provider_specific_count); \
		COPY(ep_provider_specific); \
	} while (0)

static struct dat1_ep_attr *old_attr(struct dat1_ep_attr *to, const DAT_EP_ATTR *from)
{
	if (!from)
		return NULL;
	COPY_EP_ATTR();
	return to;
}

static void new_attr(DAT_EP_ATTR *to, const struct dat1_ep_attr *from)
{
	COPY_EP_ATTR();
}

static DAT_UINT64 old_ep_mask(DAT_EP_PARAM_MASK mask)
{
	return old_mask(mask & 0xfff, DAT_EP_FIELD_COMM, 1) | (mask & ~UINT64_C(0xfff));
}

DAT_RETURN dat_ep_create(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
			 DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
			 const DAT_EP_ATTR *attr, DAT_EP_HANDLE *ep)
{
	return OLD(ia, pz, recv_evd, request_evd, connect_evd,
		   old_attr(&(struct dat1_ep_attr){ 0 }, attr), ep);
}

DAT_RETURN dat_ep_create_with_srq(DAT_IA_HANDLE ia, DAT_PZ_HANDLE pz, DAT_EVD_HANDLE recv_evd,
				  DAT_EVD_HANDLE request_evd, DAT_EVD_HANDLE connect_evd,
				  DAT_SRQ_HANDLE srq, const DAT_EP_ATTR *attr, DAT_EP_HANDLE *ep)
{
	return OLD(ia, pz, recv_evd, request_evd, connect_evd, srq,
		   old_attr(&(struct dat1_ep_attr){ 0 }, attr), ep);
}

DAT_RETURN dat_ep_query(DAT_EP_HANDLE ep, DAT_EP_PARAM_MASK mask, DAT_EP_PARAM *param)
{
	QUERY(struct dat1_ep_param, ep, old_ep_mask(mask), param);
	EACH_4(COPY, ia_handle, ep_state, local_ia_address_ptr, local_port_qual);
	EACH_4(COPY, remote_ia_address_ptr, remote_port_qual, pz_handle, srq_handle);
	memcpy(&to->recv_evd_handle, &from->recv_evd_handle, 3 * sizeof(DAT_HANDLE));
	new_attr(&to->ep_attr, &from->ep_attr);
	return DAT_SUCCESS;
}

DAT_RETURN dat_ep_modify(DAT_EP_HANDLE ep, DAT_EP_PARAM_MASK mask, const DAT_EP_PARAM *param)
{
	struct dat1_ep_param old = { 0 };

	if (param) {
		memcpy(&old.pz_handle, &param->pz_handle, 5 * sizeof(DAT_HANDLE));
		old_attr(&old.ep_attr, &param->ep_attr);
	}
	return OLD(ep, old_ep_mask(mask), param ? &old : NULL);
}

DAT_RETURN dat_cr_reject(DAT_CR_HANDLE cr, DAT_COUNT private_data_size, DAT_PVOID private_data)
{
	return private_data_size && private_data ? DAT_MODEL_NOT_SUPPORTED : OLD(cr);
}

static const struct dat1_lmr_triplet *old_segments(const DAT_LMR_TRIPLET *segments, DAT_COUNT count)
{
	static _Thread_local struct dat1_lmr_triplet room[DAT1_MAX_SEGMENTS];

	for (DAT_COUNT i = 0; segments && i < count && count <= DAT1_MAX_SEGMENTS; i++)
		room[i] = (struct dat1_lmr_triplet){ segments[i].lmr_context, ~0U,
						     segments[i].virtual_address,
						     segments[i].segment_length };
	return segments ? room : NULL;
}

/* A DAT 1.2 completion does not name its operation. This supplies it, and so does not test it. */
static _Thread_local struct post {
	DAT_EP_HANDLE ep;
	uint64_t cookie;
	DAT_DTOS operation;
} posts[256];
static _Thread_local uint8_t last_post;
static _Thread_local const int *awaited_operation;

static void note_post(DAT_EP_HANDLE ep, DAT_DTO_COOKIE cookie, DAT_DTOS operation)
{
	posts[++last_post] = (struct post){ ep, cookie.as_64, operation };
}

static DAT_DTOS operation_of(const struct dat1_dto_completion_event_data *dto)
{
	for (size_t age = 0; !awaited_operation && age < ARRAY_SIZE(posts); age++) {
		const struct post *post = &posts[(uint8_t)(last_post - age)];

		if (post->ep == dto->ep_handle && post->cookie == dto->user_cookie.as_64)
			return post->operation;
	}
	return awaited_operation ? *awaited_operation : DAT_DTO_RECEIVE;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(expect_done_at) __real_expect_done_at;

DAT_EVENT __wrap_expect_done_at(struct place place, const struct side *side, int operation,
				uint64_t id, size_t length)
{
	static _Thread_local int awaited;

	awaited = operation;
	awaited_operation = &awaited;
	const DAT_EVENT event = __real_expect_done_at(place, side, operation, id, length);

	awaited_operation = NULL;
	return event;
}

/* The cases that loop over operations then leave out the extensions. */
bool __wrap_offers(__attribute__((unused)) const char *name)
{
	return false;
}
/* NOLINTEND(bugprone-reserved-identifier) */

#define OLD_REMOTE(remote) \
	((remote) ? &(struct dat1_rmr_triplet){ (remote)->rmr_context, ~0U, \
						(remote)->virtual_address, \
						(remote)->segment_length } \
		  : NULL)

#define POST_MESSAGE(name, operation) \
	DAT_RETURN name(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments, \
			DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags) \
	{ \
		note_post(ep, cookie, operation); \
		return OLD(ep, count, old_segments(segments, count), cookie, flags); \
	}
#define POST_RDMA(name, operation) \
	DAT_RETURN name(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *segments, \
			DAT_DTO_COOKIE cookie, const DAT_RMR_TRIPLET *remote, \
			DAT_COMPLETION_FLAGS flags) \
	{ \
		note_post(ep, cookie, operation); \
		return OLD(ep, count, old_segments(segments, count), cookie, OLD_REMOTE(remote), \
			   flags); \
	}
#define SYNCHRONISE(name) \
	DAT_RETURN name(DAT_IA_HANDLE ia, const DAT_LMR_TRIPLET *segments, DAT_VLEN count) \
	{ \
		return OLD(ia, old_segments(segments, count), count); \
	}

POST_MESSAGE(dat_ep_post_send, DAT_DTO_SEND)
POST_MESSAGE(dat_ep_post_recv, DAT_DTO_RECEIVE)
POST_RDMA(dat_ep_post_rdma_read, DAT_DTO_RDMA_READ)
POST_RDMA(dat_ep_post_rdma_write, DAT_DTO_RDMA_WRITE)
SYNCHRONISE(dat_lmr_sync_rdma_read)
SYNCHRONISE(dat_lmr_sync_rdma_write)

DAT_RETURN dat_srq_post_recv(DAT_SRQ_HANDLE srq, DAT_COUNT count, DAT_LMR_TRIPLET *segments,
			     DAT_DTO_COOKIE cookie)
{
	return OLD(srq, count, old_segments(segments, count), cookie);
}

DAT_RETURN dat_rmr_bind(DAT_RMR_HANDLE rmr, __attribute__((unused)) DAT_LMR_HANDLE lmr,
			const DAT_LMR_TRIPLET *range, DAT_MEM_PRIV_FLAGS privileges,
			DAT_VA_TYPE va_type, DAT_EP_HANDLE ep, DAT_RMR_COOKIE cookie,
			DAT_COMPLETION_FLAGS flags, DAT_RMR_CONTEXT *context)
{
	if (va_type != DAT_VA_TYPE_VA)
		return DAT_MODEL_NOT_SUPPORTED;
	return OLD(rmr, old_segments(range, 1), privileges, ep, cookie, flags, context);
}

static DAT_RETURN deliver(DAT_RETURN status, DAT_EVENT *to, const struct dat1_event *from)
{
	const struct dat1_dto_completion_event_data *dto =
		&from->event_data.dto_completion_event_data;

	if (status != DAT_SUCCESS || !to)
		return status;
	*to = (DAT_EVENT){ .event_number = from->event_number, .evd_handle = from->evd_handle };
	memcpy(&to->event_data, &from->event_data, sizeof(from->event_data));
	if (from->event_number != DAT_DTO_COMPLETION_EVENT)
		return DAT_SUCCESS;
	to->event_data.dto_completion_event_data =
		(DAT_DTO_COMPLETION_EVENT_DATA){ dto->ep_handle,    dto->user_cookie,
						 dto->status,	    dto->transfered_length,
						 operation_of(dto), 0 };
	return dat1_length_fits(dto->transfered_length) ? DAT_SUCCESS : DAT_INTERNAL_ERROR;
}

DAT_RETURN dat_evd_dequeue(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	GUARDED(struct dat1_event, old);
	return deliver(CHECKED(old, OLD(evd, event ? old : NULL)), event, old);
}

DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold,
			DAT_EVENT *event, DAT_COUNT *remaining)
{
	GUARDED(struct dat1_event, old);
	return deliver(CHECKED(old, OLD(evd, timeout, threshold, event ? old : NULL, remaining)),
		       event, old);
}

DAT_RETURN dat_evd_post_se(DAT_EVD_HANDLE evd, const DAT_EVENT *event)
{
	struct dat1_event old;

	if (event)
		memcpy(&old, event, sizeof(old));
	return OLD(evd, event ? &old : NULL);
}
