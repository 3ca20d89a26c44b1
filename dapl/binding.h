/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One bind of an RMR, from its post until it is replaced.
 *
 * Each has a window of its own, and is undone by destroying that. Verbs could reuse a window of an
 * EP's scope only after a local invalidation, which would race with the peer's.
 */
#ifndef DAPL_BINDING_H
#define DAPL_BINDING_H

#include "dapl/ep.h"
#include "dapl/lmr.h"
#include "dapl/rmr.h"

/* An unbind has no LMR and an empty range. */
struct dapl_bind {
	struct dapl_rmr *rmr;
	struct dapl_lmr *lmr;
	struct dapl_ep *ep;
	DAT_LMR_TRIPLET range;
	DAT_MEM_PRIV_FLAGS privileges;
	DAT_RMR_COOKIE cookie;
};

/* These hold the device's mutex. */

DAT_RETURN dapl_binding_post(const struct dapl_bind *bind, DAT_COMPLETION_FLAGS flags,
			     DAT_RMR_CONTEXT *context);
/* Leaves the RMR unbound. */
void dapl_binding_drop(struct dapl_rmr *rmr);
/* The range is empty unless the RMR is bound. */
DAT_RMR_PARAM dapl_binding_describe(const struct dapl_rmr *rmr);
/* Undoes those of the EP's scope, between the halt of its queue pair and its destruction. */
void dapl_bindings_end(struct dapl_ep *ep);
bool dapl_bindings_exist(const struct dapl_ep *ep);

/* These hold an EVD's lock. */

/* The binding is the cookie of its work. The event may be null. */
void dapl_binding_complete(struct dapl_binding *binding, DAT_DTO_COMPLETION_STATUS status,
			   DAT_EVENT *event);
void dapl_binding_invalidated(struct dapl_ep *ep, uint32_t key);

#endif
