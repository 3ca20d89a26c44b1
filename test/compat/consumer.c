/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A plugin that opens an adapter and sends itself a checked message. It is built for each version
 * of DAT, both linked to its library, as Open MPI's is, and BY_DLSYM, as Intel MPI is.
 */
#include <dlfcn.h>
#include <string.h>

#ifdef WITH_DAT2
#include <dat2/udat.h>
#define VA_TYPE DAT_VA_TYPE_VA,
#define EVD_IN_USE 0x8007004a
#else
#include <dat/udat.h>
#define VA_TYPE
#define EVD_IN_USE 0x80070049
#endif

#ifdef BY_DLSYM
#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)
#else
#define CALL(name, ...) ((void)library, name(__VA_ARGS__))
#endif

#define REQUIRE(condition) \
	do { \
		if (!(condition)) \
			return #condition; \
	} while (0)
#define OK(...) REQUIRE(CALL(__VA_ARGS__) == DAT_SUCCESS)
#define AWAIT(evd, number) \
	REQUIRE(CALL(dat_evd_wait, evd, PATIENCE, 1, &event, &more) == DAT_SUCCESS && \
		event.event_number == (number))

#define PATIENCE 10000000
#define SIZE 1000

/* Returns what went wrong, or NULL. */
/* NOLINTNEXTLINE(readability-function-cognitive-complexity): each check is a branch */
const char *consume(void *library, char *name)
{
	static char memory[2 * SIZE];
	DAT_LMR_TRIPLET from = { .virtual_address = (uintptr_t)memory, .segment_length = SIZE };
	DAT_LMR_TRIPLET to = { .virtual_address = (uintptr_t)memory + SIZE,
			       .segment_length = SIZE };
	DAT_HANDLE ia, pz, lmr, psp, async = NULL, connections, transfers, ends[2];
	DAT_CONTEXT cookie = { 0 };
	DAT_CONN_QUAL qualifier;
	DAT_IA_ATTR attr;
	DAT_EVENT event;
	DAT_COUNT more;

	OK(dat_ia_openv, name, 8, &async, &ia, DAT_VERSION_MAJOR, DAT_VERSION_MINOR, DAT_FALSE);
	OK(dat_ia_query, ia, &async, DAT_IA_ALL, &attr, 0, NULL);
	OK(dat_pz_create, ia, &pz);
	OK(dat_lmr_create, ia, DAT_MEM_TYPE_VIRTUAL, (DAT_REGION_DESCRIPTION){ .for_va = memory },
	   sizeof(memory), pz, DAT_MEM_PRIV_ALL_FLAG, VA_TYPE & lmr, &from.lmr_context,
	   &(DAT_RMR_CONTEXT){ 0 }, &(DAT_VLEN){ 0 }, &(DAT_VADDR){ 0 });
	to.lmr_context = from.lmr_context;
	OK(dat_evd_create, ia, 8, NULL, DAT_EVD_CR_FLAG | DAT_EVD_CONNECTION_FLAG, &connections);
	OK(dat_evd_create, ia, 64, NULL, DAT_EVD_DTO_FLAG, &transfers);
	for (int i = 0; i < 2; i++)
		OK(dat_ep_create, ia, pz, transfers, transfers, connections, NULL, &ends[i]);
	REQUIRE(CALL(dat_evd_free, transfers) == EVD_IN_USE);

	OK(dat_psp_create_any, ia, &qualifier, connections, DAT_PSP_CONSUMER_FLAG, &psp);
	OK(dat_ep_connect, ends[0], attr.ia_address_ptr, qualifier, PATIENCE, 0, NULL,
	   DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG);
	AWAIT(connections, DAT_CONNECTION_REQUEST_EVENT);
	OK(dat_cr_accept, event.event_data.cr_arrival_event_data.cr_handle, ends[1], 0, NULL);
	for (int i = 0; i < 2; i++)
		AWAIT(connections, DAT_CONNECTION_EVENT_ESTABLISHED);

	memset(memory, 'm', SIZE);
	memset(memory + SIZE, 0, SIZE);
	OK(dat_ep_post_recv, ends[1], 1, &to, cookie, DAT_COMPLETION_DEFAULT_FLAG);
	OK(dat_ep_post_send, ends[0], 1, &from, cookie, DAT_COMPLETION_DEFAULT_FLAG);
	for (int i = 0; i < 2; i++) {
		AWAIT(transfers, DAT_DTO_COMPLETION_EVENT);
		REQUIRE(event.event_data.dto_completion_event_data.transfered_length == SIZE);
	}
	REQUIRE(memcmp(memory, memory + SIZE, SIZE) == 0);
	OK(dat_ia_close, ia, DAT_CLOSE_ABRUPT_FLAG);
	return NULL;
}
