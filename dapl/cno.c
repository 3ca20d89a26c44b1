/* SPDX-License-Identifier: BSD-2-Clause */
/* CNOs, their waiters and their proxy agents. */
#include "dapl/cno.h"

#include <unistd.h>

#include "common/cancellation.h"
#include "dapl/evd.h"
#include "dapl/log.h"
#include "dapl/sleep.h"

static void update_bell(struct dapl_cno *cno)
{
	const bool ringing = !TAILQ_EMPTY(&cno->triggered) || cno->orphaned || cno->evicted;

	/* A consumer may have read the descriptor, or be waiting for an edge. */
	if (ringing && (!cno->ringing || cno->lent))
		dapl_bell_ring(cno->bell);
	else if (!ringing && cno->ringing)
		dapl_bell_silence(cno->bell);
	cno->ringing = ringing;
}

static void untrigger(struct dapl_cno *cno, struct dapl_evd *evd)
{
	if (evd->triggered)
		TAILQ_REMOVE(&cno->triggered, evd, trigger_link);
	evd->triggered = false;
	update_bell(cno);
}

void dapl_cno_signal(struct dapl_cno *cno, struct dapl_evd *evd)
{
	DAPL_GUARD(&cno->lock);

	if (!evd->triggered)
		TAILQ_INSERT_TAIL(&cno->triggered, evd, trigger_link);
	evd->triggered = true;
	update_bell(cno);
	if (cno->agent.proxy_agent_func && !cno->agents_evd) {
		cno->agents_evd = evd;
		dapl_reactor_defer(&dapl_device_of(&cno->object)->reactor, &cno->agent_task);
	}
}

/* The agent may call into the library, so it runs with no lock held. It runs once. */
static void run_agent(struct dapl_task *task)
{
	struct dapl_cno *const cno = container_of(task, struct dapl_cno, agent_task);
	struct dapl_reactor *const reactor = &dapl_device_of(&cno->object)->reactor;

	dapl_lock(&cno->lock);
	const DAT_OS_WAIT_PROXY_AGENT agent = cno->agent;
	struct dapl_evd *const evd = cno->agents_evd;

	if (evd)
		cno->agent = (DAT_OS_WAIT_PROXY_AGENT){};
	cno->agents_evd = NULL;
	dapl_unlock(&cno->lock);

	if (!evd || !agent.proxy_agent_func)
		return;
	dapl_reactor_unlock(reactor);
	agent.proxy_agent_func(agent.instance_data, evd);
	dapl_reactor_lock(reactor);
}

void dapl_cno_detach(struct dapl_cno *cno, struct dapl_evd *evd)
{
	DAPL_GUARD(&cno->lock);

	cno->orphaned = --cno->users == 0 && cno->waiters;
	untrigger(cno, evd);
	if (cno->agents_evd == evd)
		cno->agents_evd = TAILQ_FIRST(&cno->triggered);
}

DAT_RETURN dapl_cno_create(DAT_IA_HANDLE ia_handle, DAT_OS_WAIT_PROXY_AGENT agent,
			   DAT_CNO_HANDLE *handle)
{
	struct dapl_ia *const ia = dapl_object_from(ia_handle, DAT_HANDLE_TYPE_IA);

	if (!ia)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_IA);
	if (!handle)
		return DAPL_BAD_ARGUMENT(3);

	struct dapl_cno *const cno = dapl_object_create(ia, DAT_HANDLE_TYPE_CNO, sizeof(*cno));

	if (!cno)
		return DAPL_NO_MEMORY;
	cno->bell = dapl_bell_open();
	if (cno->bell < 0) {
		dapl_object_destroy(&cno->object);
		return dapl_fail_errno(errno, "cannot create a CNO");
	}
	TAILQ_INIT(&cno->triggered);
	cno->agent = agent;
	cno->agent_task.run = run_agent;
	*handle = cno;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cno_fd_create(DAT_IA_HANDLE ia_handle, DAT_FD *fd, DAT_CNO_HANDLE *handle)
{
	if (!fd)
		return DAPL_BAD_ARGUMENT(2);

	const DAT_RETURN status = dapl_cno_create(ia_handle, DAT_OS_WAIT_PROXY_AGENT_NULL, handle);

	if (status)
		return status;

	struct dapl_cno *const cno = *handle;

	cno->lent = true;
	*fd = cno->bell;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cno_modify_agent(DAT_CNO_HANDLE handle, DAT_OS_WAIT_PROXY_AGENT agent)
{
	struct dapl_cno *const cno = dapl_object_from(handle, DAT_HANDLE_TYPE_CNO);

	if (!cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	/* A CNO has one kind of proxy. */
	if (cno->lent && agent.proxy_agent_func)
		return DAPL_BAD_ARGUMENT(2);

	DAPL_GUARD(&cno->lock);

	cno->agent = agent;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cno_query(DAT_CNO_HANDLE handle, DAPL_UNUSED DAT_CNO_PARAM_MASK mask,
			  DAT_CNO_PARAM *parameters)
{
	struct dapl_cno *const cno = dapl_object_from(handle, DAT_HANDLE_TYPE_CNO);

	if (!cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	if (!parameters)
		return DAPL_BAD_ARGUMENT(3);
	parameters->ia_handle = dapl_ia_handle(cno->object.ia);
	if (cno->lent) {
		parameters->proxy_type = DAT_PROXY_TYPE_FD;
		parameters->proxy.fd = cno->bell;
		return DAT_SUCCESS;
	}

	DAPL_GUARD(&cno->lock);

	parameters->proxy_type =
		cno->agent.proxy_agent_func ? DAT_PROXY_TYPE_AGENT : DAT_PROXY_TYPE_NONE;
	parameters->proxy.agent = cno->agent;
	return DAT_SUCCESS;
}

static void leave(void *argument)
{
	struct dapl_cno *const cno = argument;
	DAPL_GUARD(&cno->lock);

	if (!--cno->waiters)
		cno->orphaned = false;
	update_bell(cno);
}

/* True if the wait is over, with a null EVD if that is because none can come. */
static bool take(struct dapl_cno *cno, DAT_EVD_HANDLE *evd_handle)
{
	DAPL_GUARD(&cno->lock);
	struct dapl_evd *const evd = cno->evicted ? NULL : TAILQ_FIRST(&cno->triggered);

	*evd_handle = evd;
	if (evd)
		untrigger(cno, evd);
	return evd || cno->orphaned || cno->evicted;
}

static DAT_RETURN await_trigger(struct dapl_cno *cno, uint64_t deadline, DAT_EVD_HANDLE *evd_handle,
				int cancel_state)
{
	struct pollfd bell = { .fd = cno->bell, .events = POLLIN };

	while (!take(cno, evd_handle)) {
		/* Not DAT_TIMEOUT_EXPIRED: consumers of DAPL 2.1.10 compare with this. */
		if (dapl_now() >= deadline)
			return DAT_QUEUE_EMPTY;
		dapl_nic_idle(dapl_device_of(&cno->object)->nic);
		dapl_sleep(&bell, 1, deadline, cancel_state);
	}
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cno_wait(DAT_CNO_HANDLE handle, DAT_TIMEOUT timeout, DAT_EVD_HANDLE *evd_handle)
{
	struct dapl_cno *const cno = dapl_object_from(handle, DAT_HANDLE_TYPE_CNO);
	DAT_RETURN status;

	if (!cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	if (!evd_handle)
		return DAPL_BAD_ARGUMENT(3);

	const struct dat_cancellation cancellation = dat_cancellation_suspend();

	dapl_lock(&cno->lock);
	cno->waiters++;
	dapl_unlock(&cno->lock);
	pthread_cleanup_push(leave, cno);
	status = await_trigger(cno, dapl_deadline(timeout), evd_handle, cancellation.state);
	pthread_cleanup_pop(true);
	dat_cancellation_resume(cancellation);
	return status;
}

DAT_RETURN dapl_cno_trigger(DAT_CNO_HANDLE handle, DAT_EVD_HANDLE *evd_handle)
{
	struct dapl_cno *const cno = dapl_object_from(handle, DAT_HANDLE_TYPE_CNO);

	if (!cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);
	if (!evd_handle)
		return DAPL_BAD_ARGUMENT(2);
	take(cno, evd_handle);
	if (*evd_handle)
		return DAT_SUCCESS;
	/* The consumer's next step is to sleep in its own loop. */
	dapl_nic_idle(dapl_device_of(&cno->object)->nic);
	return DAT_QUEUE_EMPTY;
}

static bool has_waiters(struct dapl_cno *cno)
{
	DAPL_GUARD(&cno->lock);

	return cno->waiters;
}

void dapl_cno_evict(struct dapl_cno *cno)
{
	dapl_lock(&cno->lock);
	cno->evicted = true;
	update_bell(cno);
	dapl_unlock(&cno->lock);
	while (has_waiters(cno))
		dapl_nap(100 * DAPL_MICROSECOND);
}

void dapl_cno_destroy(struct dapl_object *object)
{
	struct dapl_cno *const cno = container_of(object, struct dapl_cno, object);

	dapl_reactor_cancel(&dapl_device_of(object)->reactor, &cno->agent_task);
	close(cno->bell);
	dapl_object_destroy(object);
}

DAT_RETURN dapl_cno_free(DAT_CNO_HANDLE handle)
{
	struct dapl_cno *const cno = dapl_object_from(handle, DAT_HANDLE_TYPE_CNO);

	if (!cno)
		return DAPL_BAD_HANDLE(DAT_INVALID_HANDLE_CNO);

	DAPL_DEVICE_GUARD(dapl_device_of(&cno->object));

	if (cno->users || has_waiters(cno))
		return DAPL_BAD_STATE(DAT_INVALID_STATE_CNO_IN_USE);
	dapl_cno_destroy(&cno->object);
	return DAT_SUCCESS;
}
