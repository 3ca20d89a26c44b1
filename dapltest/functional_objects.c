/* SPDX-License-Identifier: BSD-2-Clause */
/* The functional cases on creating and freeing objects, and on waiting. */
#include "dapltest/clock.h"
#include "dapltest/functional_case.h"

#define SHORT_WAIT_US 10000

static bool opens_and_closes(struct workbench *bench)
{
	struct adapter other;

	return session_check(&bench->session, "dat_ia_open",
			     adapter_try(&other, bench->adapter.name)) &&
	       SUCCEEDS(dat_ia_close(other.ia, DAT_CLOSE_GRACEFUL_FLAG));
}

static bool refuses_wrong_name(struct workbench *bench)
{
	char name[] = "no such adapter";
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;

	return RETURNS(DAT_PROVIDER_NOT_FOUND, dat_ia_open(name, WORKBENCH_EVENTS, &evd, &ia));
}

static bool refuses_null_adapter(struct workbench *bench)
{
	return RETURNS(DAT_INVALID_HANDLE, dat_ia_close(DAT_HANDLE_NULL, DAT_CLOSE_ABRUPT_FLAG));
}

/* The abrupt close is the workbench's own. */
static bool closes_only_abruptly_when_in_use(struct workbench *bench)
{
	return RETURNS(DAT_INVALID_STATE, dat_ia_close(bench->adapter.ia, DAT_CLOSE_GRACEFUL_FLAG));
}

static const struct functional_case adapter_cases[] = {
	{ "an IA opens and closes", opens_and_closes, NULL },
	{ "a wrong name does not open", refuses_wrong_name, NULL },
	{ "a null IA does not close", refuses_null_adapter, NULL },
	{ "an IA with objects closes only abruptly", closes_only_abruptly_when_in_use, NULL },
};

const struct feature adapter_feature = FEATURE("hwconn", adapter_cases);

static bool creates_endpoint(struct workbench *bench)
{
	DAT_EP_HANDLE ep;

	return session_check(&bench->session, "dat_ep_create",
			     workbench_create_ep(bench, bench->session.pz, &ep)) &&
	       SUCCEEDS(dat_ep_free(ep));
}

static bool refuses_freed_zone(struct workbench *bench)
{
	DAT_PZ_HANDLE pz;
	DAT_EP_HANDLE ep;

	return SUCCEEDS(dat_pz_create(bench->adapter.ia, &pz)) && SUCCEEDS(dat_pz_free(pz)) &&
	       expect_status(bench, "dat_ep_create", workbench_create_ep(bench, pz, &ep),
			     DAT_INVALID_HANDLE);
}

static bool frees_endpoint_with_receive(struct workbench *bench)
{
	struct transfer receive = transfer_message(&bench->buffer, 0, WORKBENCH_BYTES);

	return link_post_receive(&bench->link, &receive) && SUCCEEDS(dat_ep_free(bench->link.ep));
}

static const struct functional_case endpoint_cases[] = {
	{ "an EP is created and freed", creates_endpoint, NULL },
	{ "an EP is not created on a freed PZ", refuses_freed_zone, NULL },
	{ "an EP with a receive posted is freed", frees_endpoint_with_receive, NULL },
};

const struct feature endpoint_feature = FEATURE("endpoint", endpoint_cases);

static bool creates_zone(struct workbench *bench)
{
	DAT_PZ_HANDLE pz;

	return SUCCEEDS(dat_pz_create(bench->adapter.ia, &pz)) && SUCCEEDS(dat_pz_free(pz));
}

static bool keeps_zone_for_endpoint(struct workbench *bench)
{
	return SUCCEEDS(dat_lmr_free(bench->buffer.lmr)) &&
	       RETURNS(DAT_INVALID_STATE, dat_pz_free(bench->session.pz)) &&
	       SUCCEEDS(dat_ep_free(bench->link.ep)) && SUCCEEDS(dat_pz_free(bench->session.pz));
}

static bool keeps_zone_for_memory(struct workbench *bench)
{
	return SUCCEEDS(dat_ep_free(bench->link.ep)) &&
	       RETURNS(DAT_INVALID_STATE, dat_pz_free(bench->session.pz)) &&
	       SUCCEEDS(dat_lmr_free(bench->buffer.lmr)) &&
	       SUCCEEDS(dat_pz_free(bench->session.pz));
}

static const struct functional_case zone_cases[] = {
	{ "a PZ is created and freed", creates_zone, NULL },
	{ "a PZ is not freed while an EP uses it", keeps_zone_for_endpoint, NULL },
	{ "a PZ is not freed while an LMR uses it", keeps_zone_for_memory, NULL },
};

const struct feature zone_feature = FEATURE("pz", zone_cases);

static DAT_RETURN register_again(const struct workbench *bench, size_t size, DAT_PZ_HANDLE pz,
				 DAT_LMR_HANDLE *lmr)
{
	struct buffer again = { .bytes = bench->buffer.bytes, .size = size };
	DAT_RETURN status = buffer_register(&again, bench->adapter.ia, pz);

	*lmr = again.lmr;
	return status;
}

static bool registers(struct workbench *bench)
{
	DAT_LMR_HANDLE lmr;

	return session_check(&bench->session, "dat_lmr_create",
			     register_again(bench, WORKBENCH_BYTES, bench->session.pz, &lmr)) &&
	       SUCCEEDS(dat_lmr_free(lmr));
}

static bool registers_after_freeing(struct workbench *bench)
{
	return SUCCEEDS(dat_lmr_free(bench->buffer.lmr)) && registers(bench);
}

/* The code is the driver's choice. */
static bool refuses_empty_region(struct workbench *bench)
{
	DAT_LMR_HANDLE lmr;
	DAT_RETURN status = register_again(bench, 0, bench->session.pz, &lmr);

	return DAT_GET_TYPE(status) == DAT_INSUFFICIENT_RESOURCES ||
	       expect_status(bench, "dat_lmr_create", status, DAT_INVALID_PARAMETER);
}

static bool refuses_null_zone(struct workbench *bench)
{
	DAT_LMR_HANDLE lmr;

	return expect_status(bench, "dat_lmr_create",
			     register_again(bench, WORKBENCH_BYTES, DAT_HANDLE_NULL, &lmr),
			     DAT_INVALID_HANDLE);
}

static bool refuses_null_region(struct workbench *bench)
{
	return RETURNS(DAT_INVALID_HANDLE, dat_lmr_free(DAT_HANDLE_NULL));
}

static const struct functional_case memory_cases[] = {
	{ "memory is registered and freed", registers, NULL },
	{ "freed memory is registered again", registers_after_freeing, NULL },
	{ "a region of size 0 is refused", refuses_empty_region, NULL },
	{ "a region with a null PZ is refused", refuses_null_zone, NULL },
	{ "a null LMR is not freed", refuses_null_region, NULL },
};

const struct feature memory_feature = FEATURE("mem", memory_cases);

static bool wait_expires(struct workbench *bench, DAT_TIMEOUT microseconds)
{
	uint64_t earliest = now_ns() + microseconds * NS_PER_US;
	DAT_EVENT event;
	DAT_COUNT more;

	return RETURNS(DAT_TIMEOUT_EXPIRED,
		       dat_evd_wait(bench->cr_evd, microseconds, 1, &event, &more)) &&
	       HOLDS(now_ns() >= earliest);
}

static bool short_wait_expires(struct workbench *bench)
{
	return wait_expires(bench, SHORT_WAIT_US);
}

static bool no_wait_expires(struct workbench *bench)
{
	return wait_expires(bench, 0);
}

static const struct functional_case waiting_cases[] = {
	{ "a wait of 10 ms expires", short_wait_expires, NULL },
	{ "a wait of no time expires", no_wait_expires, NULL },
};

const struct feature waiting_feature = FEATURE("connmgt", waiting_cases);
