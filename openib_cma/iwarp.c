/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A request on iWARP, where the kernel waits for the peer in three calls. rdma_connect() may make
 * its TCP connection before it returns, so it gets a thread. Destroying the id or the queue pair
 * waits for the answer, so a request that the core gives up keeps both until that has come.
 */
#include "openib_cma/cma.h"

static void *call_connect(void *argument)
{
	struct cma_connection *const cma = argument;
	struct cma_iwarp_request *const request = &cma->iwarp;

	request->error = rdma_connect(cma->id, &cma->parameters) ? errno : 0;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	dapl_reactor_defer(&cma->cm->device->reactor, &request->returned);
	return NULL;
}

static void join(struct cma_connection *cma, bool interrupt)
{
	struct cma_iwarp_request *const request = &cma->iwarp;

	if (!request->calling)
		return;
	if (interrupt)
		pthread_cancel(request->thread);
	pthread_join(request->thread, NULL);
	dapl_reactor_cancel(&cma->cm->device->reactor, &request->returned);
	request->calling = false;
}

/* A call that has failed gives no event, so this stands in for one. */
static void take_return(struct dapl_task *task)
{
	struct cma_connection *const cma =
		container_of(task, struct cma_connection, iwarp.returned);

	join(cma, false);

	const struct rdma_cm_event event = { .id = cma->id,
					     .event = RDMA_CM_EVENT_CONNECT_ERROR,
					     .status = -cma->iwarp.error };

	if (event.status)
		cma->handler.handle(&cma->handler, &event);
}

int cma_iwarp_request(struct cma_connection *cma)
{
	struct cma_iwarp_request *const request = &cma->iwarp;

	request->returned.run = take_return;

	const int error = dapl_thread_start(&request->thread, call_connect, cma);

	if (error)
		return error;
	request->calling = true;
	request->qp = cma->connection.ep->qp;
	cma->connection.ep->manager_keeps_qp = true;
	return 0;
}

bool cma_iwarp_take_answer(struct cma_connection *cma, const struct rdma_cm_event *event)
{
	if (!cma->iwarp.qp || event->event == RDMA_CM_EVENT_ADDR_CHANGE)
		return false;
	join(cma, event->event == RDMA_CM_EVENT_DEVICE_REMOVAL);
	if (cma->state != CMA_LINGERING) {
		cma->connection.ep->manager_keeps_qp = false;
		cma->iwarp.qp = NULL;
		return false;
	}
	cma_connection_destroy(cma);
	return true;
}

void cma_iwarp_destroy(struct cma_connection *cma)
{
	join(cma, true);
	dapl_qp_destroy(cma->iwarp.qp);
	verbs_dispose_of_leftovers(cma->cm->device->nic);
}
