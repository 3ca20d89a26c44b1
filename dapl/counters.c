/* SPDX-License-Identifier: BSD-2-Clause */
/* Queries, prints, starts and stops counters. */
#include "dapl/counters.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "dapl/detour.h"
#include "dapl/ep.h"

/* Some or all of an object's counters. */
struct selection {
	dapl_counter *counters;
	const char *const *names;
	int first, end;
};

static DAT_RETURN select_counters(DAT_HANDLE handle, int index, struct selection *chosen)
{
	struct dapl_ia *const ia = dapl_object_from(handle, DAT_HANDLE_TYPE_IA);
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);
	struct dapl_evd *const evd = dapl_object_from(handle, DAT_HANDLE_TYPE_EVD);

	if (ia)
		*chosen = (struct selection){ ia->counters, dapl_ia_counter_names, 0,
					      DCNT_IA_ALL_COUNTERS };
	else if (ep)
		*chosen = (struct selection){ ep->counters, dapl_ep_counter_names, 0,
					      DCNT_EP_ALL_COUNTERS };
	else if (evd)
		*chosen = (struct selection){ evd->counters, dapl_evd_counter_names, 0,
					      DCNT_EVD_ALL_COUNTERS };
	else
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);

	if (index < 0 || index > chosen->end)
		return DAPL_BAD_ARGUMENT(2);
	if (index < chosen->end) {
		chosen->first = index;
		chosen->end = index + 1;
	}
	if (ia && chosen->end > DCNT_IA_LNK_ERR_RCV)
		dapl_port_counters_update(ia);
	return DAT_SUCCESS;
}

static uint64_t take(dapl_counter *counter, bool reset)
{
	return reset ? atomic_exchange(counter, 0) : atomic_load(counter);
}

/* As in DAPL 2.1.10, even a single counter goes to its own index in the consumer's array. */
static DAT_RETURN query(const struct selection *chosen, va_list arguments)
{
	DAT_UINT64 *const values = va_arg(arguments, DAT_UINT64 *);
	const bool reset = va_arg(arguments, int);

	if (!values)
		return DAPL_BAD_ARGUMENT(3);
	for (int i = chosen->first; i < chosen->end; i++)
		values[i] = take(&chosen->counters[i], reset);
	return DAT_SUCCESS;
}

/* The consumer has asked for these lines, so no setting of the log hides them. */
static DAT_RETURN print(const struct selection *chosen, bool reset)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	for (int i = chosen->first; i < chosen->end; i++)
		fprintf(stderr, "%s:%d: %s = %" PRIu64 "\n", host, getpid(), chosen->names[i],
			take(&chosen->counters[i], reset));
	return DAT_SUCCESS;
}

static DAT_RETURN start_or_stop(DAT_HANDLE handle, int type, bool start)
{
	struct dapl_ia *const ia = dapl_object_from(handle, DAT_HANDLE_TYPE_IA);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (type == DCNT_IA_CM)
		dapl_detour_for_counting(ia, start);
	else if (type == DCNT_IA_LNK || type == DCNT_IA_DIAG)
		dapl_port_counters_switch(ia, (DAT_IA_COUNTER_TYPE)type, start);
	else
		return DAPL_BAD_ARGUMENT(2);
	return DAT_SUCCESS;
}

DAT_RETURN dapl_counters_operate(DAT_HANDLE handle, DAT_EXTENDED_OP operation, va_list arguments)
{
	const int which = va_arg(arguments, int);
	struct selection chosen = {};

	if (operation == DAT_IB_START_COUNTERS_OP || operation == DAT_IB_STOP_COUNTERS_OP)
		return start_or_stop(handle, which, operation == DAT_IB_START_COUNTERS_OP);

	const DAT_RETURN status = select_counters(handle, which, &chosen);

	if (status)
		return status;
	return operation == DAT_IB_QUERY_COUNTERS_OP ? query(&chosen, arguments)
						     : print(&chosen, va_arg(arguments, int));
}
