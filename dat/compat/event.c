/* SPDX-License-Identifier: BSD-2-Clause */
/* The calls on EVDs and CNOs whose structures differ. */
#include <string.h>

#include "dat/compat/compat.h"

static DAT_DTO_COMPLETION_STATUS old_outcome(DAT_DTO_COMPLETION_STATUS status)
{
	return status == DAT_DTO_ERR_LOCAL_MM_ERROR ? DAT_RMR_OPERATION_FAILED : status;
}

static inline void convert_completion(struct dat1_dto_completion_event_data *to,
				      const DAT_DTO_COMPLETION_EVENT_DATA *from)
{
	COPY(ep_handle);
	COPY(user_cookie);
	to->status = old_outcome(from->status);
	COPY(transfered_length);
}

static inline void convert_data(DAT_EVENT_NUMBER number, union dat1_event_data *to,
				const DAT_EVENT_DATA *from)
{
	if (number == DAT_DTO_COMPLETION_EVENT) {
		convert_completion(&to->dto_completion_event_data,
				   &from->dto_completion_event_data);
		return;
	}
	/* Every other kind begins alike in both versions. */
	memcpy(to, from, sizeof(*to));
	if (number == DAT_RMR_BIND_COMPLETION_EVENT)
		to->rmr_completion_event_data.status =
			old_outcome(from->rmr_completion_event_data.status);
}

static inline DAT_RETURN deliver(DAT_RETURN status, struct dat1_event *to, const DAT_EVENT *from)
{
	if (status == DAT_SUCCESS && to) {
		COPY(event_number);
		COPY(evd_handle);
		convert_data(from->event_number, &to->event_data, &from->event_data);
	}
	/* An empty poll is the commonest call of all, and its status is the same in both. */
	return DAT_GET_TYPE(status) == DAT_QUEUE_EMPTY ? status : dat1_status(status);
}

DAT1_CALL(dat_evd_dequeue, DAT_EVD_HANDLE evd, struct dat1_event *to)
{
	DAT_EVENT event;

	return deliver(v2_dat_evd_dequeue(evd, to ? &event : NULL), to, &event);
}

DAT1_CALL(dat_evd_wait, DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold,
	  struct dat1_event *to, DAT_COUNT *remaining)
{
	DAT_EVENT event;

	return deliver(v2_dat_evd_wait(evd, timeout, threshold, to ? &event : NULL, remaining), to,
		       &event);
}

DAT1_CALL(dat_evd_post_se, DAT_EVD_HANDLE evd, const struct dat1_event *from)
{
	DAT_EVENT event = { 0 }, *to = &event;

	if (from) {
		COPY(event_number);
		COPY(event_data.software_event_data);
	}
	return dat1_status(v2_dat_evd_post_se(evd, from ? to : NULL));
}

/* The masks have nothing in common, and all fields are always filled. */
DAT1_CALL(dat_cno_query, DAT_CNO_HANDLE cno, __attribute__((unused)) DAT_UINT32 mask,
	  struct dat1_cno_param *to)
{
	DAT_CNO_PARAM param = { 0 }, *from = &param;
	DAT_RETURN status = v2_dat_cno_query(cno, DAT_CNO_FIELD_ALL, to ? from : NULL);

	if (status != DAT_SUCCESS || !to)
		return dat1_status(status);
	COPY(ia_handle);
	to->agent = from->proxy_type == DAT_PROXY_TYPE_FD ? DAT_OS_WAIT_PROXY_AGENT_NULL
							  : from->proxy.agent;
	return DAT_SUCCESS;
}
