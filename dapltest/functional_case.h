/* SPDX-License-Identifier: BSD-2-Clause */
/* What a case of the functional test is. Each gets a fresh workbench, and need not clean up. */
#ifndef DAPLTEST_FUNCTIONAL_CASE_H
#define DAPLTEST_FUNCTIONAL_CASE_H

#include "common/macros.h"
#include "dapltest/workbench.h"

struct functional_case {
	const char *description;
	bool (*run)(struct workbench *bench);
	bool (*applies)(const struct adapter *adapter); /* null if it always does */
};

struct feature {
	const char *name;
	const struct functional_case *cases;
	uint32_t count;
};

#define FEATURE(name, cases) \
	{ \
		name, cases, ARRAY_SIZE(cases) \
	}

extern const struct feature adapter_feature, endpoint_feature, zone_feature, memory_feature,
	waiting_feature, query_feature;

bool expect_status(struct workbench *bench, const char *call, DAT_RETURN status, DAT_RETURN type);

/* A failure names the call or the condition. */
#define RETURNS(type, call) expect_status(bench, #call, call, type)
#define SUCCEEDS(call) RETURNS(DAT_SUCCESS, call)
#define HOLDS(condition) ((condition) || session_fail(&bench->session, "not true: %s", #condition))

#endif
