/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of a binding. The IA's lock on bindings guards all of it. */
#include "dapl/binding.h"

#include "common/cancellation.h"
#include "dapl/log.h"

enum {
	UNWANTED_POLL_MS = 1
};

struct dapl_binding {
	/* Its RMR is only a name once that is freed, and its EP once the bind has completed. */
	struct dapl_bind bind;
	struct dapl_ia *ia;
	struct dapl_window *window; /* null once undone, and for an unbind */
	uint32_t key;
	bool posting, pending, failed;
	bool current;  /* it is its RMR's */
	bool unwanted; /* counted as such by its EP */
	bool listed;   /* in its EP's list */
	LIST_ENTRY(dapl_binding) link;
};

static void undo(struct dapl_binding *binding)
{
	if (binding->listed)
		LIST_REMOVE(binding, link);
	if (binding->window) {
		/* A dequeue may come here, and an old kernel takes its commands by write(). */
		DAT_UNCANCELLABLE;

		dapl_window_destroy(binding->window);
		binding->bind.lmr->bindings--;
	}
	binding->listed = false;
	binding->window = NULL;
}

static void settle(struct dapl_binding *binding)
{
	if (binding->posting || binding->pending)
		return;
	if (binding->failed || !binding->current)
		undo(binding);
	if (!binding->current)
		free(binding);
}

static void start_polling(struct dapl_ep *ep)
{
	if (!ep->unwanted_timer.running)
		dapl_reactor_start_timer(dapl_ep_reactor(ep), &ep->unwanted_timer,
					 dapl_now() + UNWANTED_POLL_MS * DAPL_MILLISECOND);
}

static void poll_unwanted(struct dapl_timer *timer)
{
	struct dapl_ep *const ep = container_of(timer, struct dapl_ep, unwanted_timer);

	dapl_evd_collect(ep->requests.evd);

	DAPL_GUARD(&ep->object.ia->bindings_lock);

	if (ep->unwanted_binds)
		start_polling(ep);
}

/*
 * A device cannot take a bind back, and fails it, and so the connection, if its window is gone.
 * There the window goes as soon as the bind completes, whether or not the consumer polls.
 */
static void withdraw(struct dapl_binding *binding)
{
	struct dapl_ep *const ep = binding->bind.ep;

	if (dapl_windows_outrun_binds) {
		undo(binding);
		return;
	}
	binding->unwanted = true;
	ep->unwanted_binds++;
	ep->unwanted_timer.expired = poll_unwanted;
	start_polling(ep);
}

static void replace(struct dapl_rmr *rmr, struct dapl_binding *binding)
{
	if (rmr->binding) {
		rmr->binding->current = false;
		if (rmr->binding->pending && rmr->binding->window)
			withdraw(rmr->binding);
		settle(rmr->binding);
	}
	rmr->binding = binding;
	if (binding)
		binding->current = true;
}

static struct dapl_evd *evd_awaited_by(const struct dapl_rmr *rmr)
{
	DAPL_GUARD(&rmr->object.ia->bindings_lock);

	return rmr->binding && rmr->binding->pending ? rmr->binding->bind.ep->requests.evd : NULL;
}

/* Nobody need have polled for the completion of a suppressed bind. */
static void catch_up(const struct dapl_rmr *rmr)
{
	struct dapl_evd *const evd = evd_awaited_by(rmr);

	if (evd)
		dapl_evd_collect(evd);
}

void dapl_binding_drop(struct dapl_rmr *rmr)
{
	catch_up(rmr);

	DAPL_GUARD(&rmr->object.ia->bindings_lock);

	replace(rmr, NULL);
}

static int open_window(struct dapl_binding *binding)
{
	const struct dapl_bind *const bind = &binding->bind;

	if (!bind->lmr)
		return 0;

	const struct dapl_window_shape shape = { .pd = bind->rmr->pz->pd,
						 .mr = bind->lmr->mr,
						 .mr_privileges = bind->lmr->parameters.mem_priv,
						 .address = bind->range.virtual_address,
						 .length = bind->range.segment_length,
						 .privileges = bind->privileges,
						 .scope = bind->rmr->scope };
	const int error = dapl_window_create(&shape, &binding->window);

	if (!error)
		bind->lmr->bindings++;
	return error;
}

/* The bind may have completed already. One that has failed leaves the RMR as it was. */
static uint32_t finish_posting(struct dapl_binding *binding, bool posted)
{
	DAPL_GUARD(&binding->ia->bindings_lock);
	const uint32_t key = binding->window ? dapl_window_key(binding->window) : 0;

	binding->key = key;
	binding->posting = false;
	binding->pending &= posted;
	if (posted && !binding->failed) {
		replace(binding->bind.rmr, binding);
		binding->listed = binding->window && binding->bind.rmr->scope == DAT_RMR_SCOPE_EP;
	}
	if (binding->listed)
		LIST_INSERT_HEAD(&binding->bind.ep->bindings, binding, link);
	settle(binding);
	return key;
}

DAT_RETURN dapl_binding_post(const struct dapl_bind *bind, DAT_COMPLETION_FLAGS flags,
			     DAT_RMR_CONTEXT *context)
{
	struct dapl_binding *const binding = malloc(sizeof(*binding));

	if (!binding)
		return DAPL_NO_MEMORY;
	*binding = (struct dapl_binding){
		.bind = *bind, .ia = bind->rmr->object.ia, .posting = true, .pending = true
	};
	catch_up(bind->rmr);

	const int error = open_window(binding);

	if (error) {
		free(binding);
		return dapl_fail_errno(error, "cannot create a memory window");
	}

	const DAT_RETURN status = dapl_ep_post_bind(bind->ep, binding->window,
						    (DAT_DTO_COOKIE){ .as_ptr = binding }, flags);
	const uint32_t key = finish_posting(binding, !status);

	if (!status && context)
		*context = key;
	return status;
}

DAT_RMR_PARAM dapl_binding_describe(const struct dapl_rmr *rmr)
{
	DAPL_GUARD(&rmr->object.ia->bindings_lock);
	const struct dapl_binding *const binding = rmr->binding;

	if (!binding || !binding->window)
		return (DAT_RMR_PARAM){};
	return (DAT_RMR_PARAM){ .lmr_triplet = binding->bind.range,
				.mem_priv = binding->bind.privileges,
				.rmr_context = binding->key };
}

bool dapl_bindings_exist(const struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->object.ia->bindings_lock);

	return !LIST_EMPTY(&ep->bindings);
}

void dapl_bindings_end(struct dapl_ep *ep)
{
	DAPL_GUARD(&ep->object.ia->bindings_lock);

	dapl_reactor_stop_timer(dapl_ep_reactor(ep), &ep->unwanted_timer);
	while (!LIST_EMPTY(&ep->bindings))
		undo(LIST_FIRST(&ep->bindings));
}

void dapl_binding_complete(struct dapl_binding *binding, DAT_DTO_COMPLETION_STATUS status,
			   DAT_EVENT *event)
{
	DAPL_GUARD(&binding->ia->bindings_lock);

	if (event) {
		event->event_number = DAT_RMR_BIND_COMPLETION_EVENT;
		event->event_data.rmr_completion_event_data =
			(DAT_RMR_BIND_COMPLETION_EVENT_DATA){ .rmr_handle = binding->bind.rmr,
							      .user_cookie = binding->bind.cookie,
							      .status = status };
	}
	if (binding->unwanted)
		binding->bind.ep->unwanted_binds--;
	binding->pending = false;
	binding->failed = status != DAT_DTO_SUCCESS;
	settle(binding);
}

/* The device has executed that bind, even if its completion has not been seen. */
void dapl_binding_invalidated(struct dapl_ep *ep, uint32_t key)
{
	DAPL_GUARD(&ep->object.ia->bindings_lock);
	struct dapl_binding *binding = LIST_FIRST(&ep->bindings);

	while (binding && binding->key != key)
		binding = LIST_NEXT(binding, link);
	if (binding)
		undo(binding);
}
