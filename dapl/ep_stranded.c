/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Resets an endpoint that nobody else will. While MVAPICH2's accepting thread serves a third rank,
 * it throws away the rejection of a crossed connect. It then waits for ever for the connecting
 * thread to see that event and reset the EP.
 */
#include "dapl/ep.h"

DAPL_COLD void dapl_ep_note_rejection_taken(DAT_HANDLE handle)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (!ep)
		return;

	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));

	ep->rejection_taker = pthread_self();
	ep->rejection_strayed = !pthread_equal(ep->rejection_taker, ep->connector);
}

static bool is_stranded(struct dapl_ep *ep)
{
	DAPL_DEVICE_GUARD(dapl_device_of(&ep->object));

	return ep->state == DAT_EP_STATE_DISCONNECTED && ep->rejection_strayed &&
	       pthread_equal(ep->rejection_taker, pthread_self());
}

void dapl_ep_reset_if_stranded(DAT_HANDLE handle)
{
	struct dapl_ep *const ep = dapl_object_from(handle, DAT_HANDLE_TYPE_EP);

	if (ep && is_stranded(ep))
		dapl_ep_reset(ep);
}
