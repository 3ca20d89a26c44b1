/* SPDX-License-Identifier: BSD-2-Clause */
/* The handshakes of a datagram endpoint, and their events. */
#include "dapl/resolution.h"

#include <search.h>

#include "dapl/cr.h"
#include "dapl/log.h"

/* It outlives the handshake, because the event points to its private data. */
struct dapl_resolution {
	uint64_t serial; /* the event's context, and the key in the EP's tree */
	struct dapl_ep *ep;
	struct dapl_connection *connection; /* null once the handshake is over */
	struct dapl_timer timer;
	bool passive;
	uint32_t private_data_size;
	_Alignas(uint64_t) uint8_t private_data[];
};

static struct dapl_reactor *reactor_of(const struct dapl_resolution *resolution)
{
	return dapl_ep_reactor(resolution->ep);
}

static int compare_serials(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void end_handshake(struct dapl_resolution *resolution)
{
	dapl_reactor_stop_timer(reactor_of(resolution), &resolution->timer);
	if (resolution->connection)
		dapl_cm_release(resolution->connection);
	resolution->connection = NULL;
}

static void discard(void *resolution)
{
	end_handshake(resolution);
	free(resolution);
}

static void destroy(struct dapl_resolution *resolution)
{
	tdelete(resolution, &resolution->ep->resolutions, compare_serials);
	discard(resolution);
}

static void time_out(struct dapl_timer *timer)
{
	dapl_resolution_conclude(container_of(timer, struct dapl_resolution, timer),
				 DAT_CONNECTION_EVENT_TIMED_OUT, DAPL_NO_DATA);
}

/* A consumer may read as much private data as the limit, whatever the size. */
static uint32_t private_data_room(void)
{
	return MAX(dapl_manager.connect_data,
		   MAX(dapl_manager.accept_data, dapl_manager.reject_data));
}

static struct dapl_resolution *create(struct dapl_ep *ep)
{
	struct dapl_resolution *const resolution =
		calloc(1, sizeof(*resolution) + private_data_room());

	if (!resolution)
		return NULL;
	resolution->serial = ++ep->resolutions_begun;
	resolution->ep = ep;
	resolution->timer.expired = time_out;
	if (tsearch(resolution, &ep->resolutions, compare_serials))
		return resolution;
	free(resolution);
	return NULL;
}

static void keep_private_data(struct dapl_resolution *resolution, struct dapl_private_data data)
{
	resolution->private_data_size = MIN(data.size, private_data_room());
	if (data.size)
		memcpy(resolution->private_data, data.bytes, resolution->private_data_size);
}

static void adopt(struct dapl_resolution *resolution, struct dapl_connection *connection)
{
	resolution->connection = connection;
	connection->resolution = resolution;
	connection->ep = resolution->ep;
	connection->cr = NULL;
}

DAT_RETURN dapl_resolution_request(struct dapl_ep *ep, const union dapl_address *peer,
				   DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
				   struct dapl_private_data data)
{
	struct dapl_resolution *const resolution = create(ep);
	struct dapl_connection *connection;

	if (!resolution)
		return DAPL_NO_MEMORY;

	const DAT_RETURN status = dapl_cm_connect(ep, peer, qualifier, data, &connection);

	if (status) {
		destroy(resolution);
		return status;
	}
	adopt(resolution, connection);
	if (timeout != DAT_TIMEOUT_INFINITE)
		dapl_reactor_start_timer(reactor_of(resolution), &resolution->timer,
					 dapl_deadline(timeout));
	return DAT_SUCCESS;
}

DAT_RETURN dapl_resolution_accept(struct dapl_ep *ep, const struct dapl_cr *cr,
				  struct dapl_private_data data)
{
	const uint32_t timeout_ms = dapl_device_of(&ep->object)->settings.handshake_timeout_ms;
	struct dapl_resolution *const resolution = create(ep);

	if (!resolution)
		return DAPL_NO_MEMORY;
	resolution->passive = true;
	/* Intel MPI learns from the event which of its requests this was. */
	keep_private_data(resolution,
			  (struct dapl_private_data){ cr->private_data, cr->private_data_size });
	if (cr->connection)
		adopt(resolution, cr->connection);
	if (cr->connection && dapl_cm_accept(cr->connection, data))
		dapl_reactor_start_timer(reactor_of(resolution), &resolution->timer,
					 dapl_now() + timeout_ms * DAPL_MILLISECOND);
	else
		dapl_resolution_conclude(resolution, DAT_CONNECTION_EVENT_BROKEN, DAPL_NO_DATA);
	return DAT_SUCCESS;
}

static DAT_IB_EVENT_NUMBER describe(const struct dapl_resolution *resolution,
				    DAT_EVENT_NUMBER outcome,
				    DAT_IB_EXTENSION_EVENT_DATA *extension)
{
	const bool rejected = outcome == DAT_CONNECTION_EVENT_PEER_REJECTED ||
			      outcome == DAT_CONNECTION_EVENT_NON_PEER_REJECTED;

	if (outcome == DAT_CONNECTION_EVENT_ESTABLISHED) {
		extension->type =
			resolution->passive ? DAT_IB_UD_PASSIVE_REMOTE_AH : DAT_IB_UD_REMOTE_AH;
		extension->remote_ah = resolution->connection->destination;
		extension->remote_ah.ia_addr = resolution->connection->peer.in6;
		return DAT_IB_UD_CONNECTION_EVENT_ESTABLISHED;
	}
	extension->status = DAT_IB_OP_ERR;
	if (rejected && !resolution->passive) {
		extension->type = DAT_IB_UD_CONNECT_REJECT;
		return DAT_IB_UD_CONNECTION_REJECT_EVENT;
	}
	extension->type = DAT_IB_UD_CONNECT_ERROR;
	return DAT_IB_UD_CONNECTION_ERROR_EVENT;
}

void dapl_resolution_conclude(struct dapl_resolution *resolution, DAT_EVENT_NUMBER outcome,
			      struct dapl_private_data data)
{
	struct dapl_ep *const ep = resolution->ep;
	DAT_IB_EXTENSION_EVENT_DATA extension = { .context.as_64 = resolution->serial };

	if (!resolution->passive)
		keep_private_data(resolution, data);

	DAT_EVENT event = {
		.event_number = (DAT_EVENT_NUMBER)describe(resolution, outcome, &extension),
		.event_data.connect_event_data = {
			.ep_handle = ep,
			.private_data_size = (DAT_COUNT)resolution->private_data_size,
			.private_data = resolution->private_data,
		},
	};

	memcpy(event.event_extension_data, &extension, sizeof(extension));
	dapl_log(DAPL_LOG_EP, "datagram EP %p: resolution %ju ends with event %#x", (void *)ep,
		 (uintmax_t)resolution->serial, outcome);
	end_handshake(resolution);
	dapl_ep_count_outcome(ep, outcome, !resolution->passive);
	if (!dapl_evd_post(ep->config.connect_evd, &event))
		destroy(resolution);
}

DAT_RETURN dapl_resolution_forget(struct dapl_ep *ep, DAT_CONTEXT context)
{
	struct dapl_resolution *const *const found =
		tfind(&context.as_64, &ep->resolutions, compare_serials);

	if (!found || (*found)->connection)
		return DAPL_BAD_ARGUMENT(2);
	destroy(*found);
	return DAT_SUCCESS;
}

void dapl_resolutions_abort(struct dapl_ep *ep)
{
	tdestroy(ep->resolutions, discard);
	ep->resolutions = NULL;
}
