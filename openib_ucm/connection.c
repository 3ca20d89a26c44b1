/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of a connection's record, on either side: its making, its end, and its memory. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_ucm/ucm.h"

/* Strangers can make passive records, so the oldest give way. */
enum {
	MOST_REMEMBERED = 4096
};

/*
 * An id is also the active side's port, which must not look like a listener's. No device has enough
 * queue pairs to use them all.
 */
static uint32_t next_id(struct dapl_cm *cm)
{
	do
		cm->last_id = cm->last_id % UCM_LARGEST_PORT + 1;
	while (ucm_index_find(&cm->by_id, ucm_number_key(cm->last_id)) ||
	       ucm_index_find(&cm->listeners, ucm_number_key(cm->last_id)));
	return cm->last_id;
}

struct ucm_connection *ucm_connection_create(struct dapl_cm *cm, const union dapl_address *peer)
{
	struct ucm_connection *const ucm = calloc(1, sizeof(*ucm));

	if (!ucm)
		return NULL;
	ucm->peer = ucm_peer_get(cm, peer);
	if (!ucm->peer) {
		free(ucm);
		return NULL;
	}

	struct verbs_header *const header = &ucm->own.header;
	const uint32_t id = next_id(cm);

	ucm->cm = cm;
	ucm->connection.peer = *peer;
	ucm->refusal = VERBS_REJECT_BY_PROVIDER;
	ucm_index_add(&cm->by_id, &ucm->by_id, ucm_number_key(id));
	header->version = htobe16(VERBS_VERSION);
	header->source_qp = cm->device->address.ib.qp_number;
	header->destination_qp = peer->ib.qp_number;
	header->source_id = htobe32(id);
	header->source.lid = cm->device->address.ib.lid;
	memcpy(header->source.gid, cm->gid.gid.raw, sizeof(header->source.gid));
	return ucm;
}

static void unlist(struct ucm_connection *ucm)
{
	struct dapl_cm *const cm = ucm->cm;

	if (ucm->state == UCM_DISCONNECTING) {
		TAILQ_REMOVE(&cm->disconnecting, ucm, released_link);
		pthread_cond_signal(&cm->progress);
	} else if (ucm->active) {
		TAILQ_REMOVE(&cm->remembered_active, ucm, released_link);
	} else {
		TAILQ_REMOVE(&cm->remembered, ucm, released_link);
		cm->remembered_count--;
	}
}

/* Only for one that is released. */
void ucm_connection_destroy(struct ucm_connection *ucm)
{
	struct dapl_cm *const cm = ucm->cm;

	unlist(ucm);
	dapl_reactor_stop_timer(&cm->device->reactor, &ucm->timer);
	ucm_cancel_sends(ucm);
	ucm_index_remove(&cm->by_id, &ucm->by_id);
	ucm_index_remove(&cm->by_ports, &ucm->by_ports);
	ucm_peer_put(cm, ucm->peer);
	free(ucm);
}

static void set_data(struct ucm_connection *ucm, struct dapl_private_data data)
{
	ucm->own.header.private_data_size = htobe16((uint16_t)data.size);
	if (data.size)
		memcpy(ucm->own.data, data.bytes, data.size);
}

void ucm_describe_ep(struct ucm_connection *ucm, const struct dapl_ep *ep, enum ibv_mtu mtu,
		     struct dapl_private_data data)
{
	const struct verbs_header described =
		verbs_header_for(ep, VERBS_REQUEST, &(struct verbs_terms){ .mtu = mtu }, 0);
	struct verbs_header *const header = &ucm->own.header;

	header->reads_in = described.reads_in;
	header->mtu = described.mtu;
	header->source.qp_number = described.source.qp_number;
	header->source.qp_type = described.source.qp_type;
	set_data(ucm, data);
}

bool ucm_connect_ep(struct ucm_connection *ucm, const struct verbs_header *peer, enum ibv_mtu *mtu)
{
	struct verbs_terms terms = { .stated_gid_index = ucm_gid_index(ucm->cm) };
	const bool connected = verbs_connect_to(&ucm->connection, peer, &terms);

	*mtu = terms.mtu;
	return connected;
}

static void forget(struct dapl_timer *timer)
{
	ucm_connection_destroy(container_of(timer, struct ucm_connection, timer));
}

static void remember(struct ucm_connection *ucm)
{
	struct dapl_cm *const cm = ucm->cm;

	if (ucm->active) {
		TAILQ_INSERT_TAIL(&cm->remembered_active, ucm, released_link);
	} else {
		if (cm->remembered_count == MOST_REMEMBERED)
			ucm_connection_destroy(TAILQ_FIRST(&cm->remembered));
		cm->remembered_count++;
		TAILQ_INSERT_TAIL(&cm->remembered, ucm, released_link);
	}
	ucm->released = true;
	ucm->timer.expired = forget;
	dapl_reactor_start_timer(&cm->device->reactor, &ucm->timer,
				 dapl_now() + cm->device->settings.ucm_wait_ms * DAPL_MILLISECOND);
}

void ucm_refuse(struct ucm_connection *ucm, enum verbs_message_type type,
		struct dapl_private_data data)
{
	ucm_stop_asking(ucm);
	ucm->state = UCM_REFUSED;
	ucm->refusal = type;
	set_data(ucm, data);
	/* A request that never left needs no withdrawing. */
	if (!ucm->active || ucm->peer->handle)
		ucm_send(ucm, type);
	remember(ucm);
}

void ucm_end(struct ucm_connection *ucm, enum ucm_state state, DAT_EVENT_NUMBER event)
{
	ucm_stop_asking(ucm);
	if (ucm->released)
		unlist(ucm);
	ucm->state = state;
	if (ucm->released)
		remember(ucm);
	else
		dapl_connection_ended(&ucm->connection, event);
}

/* The state stays for the core's release, which then tells the peer in case it can hear. */
void ucm_give_up(struct ucm_connection *ucm)
{
	dapl_log(DAPL_LOG_CM, "no answer from %s", dapl_address_text(&ucm->peer->address).text);
	if (ucm->state == UCM_AWAITING_REPLY)
		ucm_end(ucm, ucm->state, DAT_CONNECTION_EVENT_UNREACHABLE);
	else
		ucm_end(ucm, ucm->released ? UCM_ENDED : ucm->state, DAT_CONNECTION_EVENT_BROKEN);
}

static void disconnect(struct ucm_connection *ucm)
{
	ucm_stop_asking(ucm);
	if (ucm->cm->disconnects.transmissions > 1) {
		ucm->released = true;
		TAILQ_INSERT_TAIL(&ucm->cm->disconnecting, ucm, released_link);
		ucm_ask(ucm, UCM_DISCONNECTING);
		return;
	}
	ucm->state = UCM_ENDED;
	ucm->retries = 0;
	ucm_send(ucm, VERBS_DISCONNECT);
	remember(ucm);
}

void dapl_cm_release(struct dapl_connection *connection)
{
	struct ucm_connection *const ucm = ucm_connection_of(connection);

	if (ucm->state == UCM_AWAITING_REPLY || ucm->state == UCM_AWAITING_CONSUMER) {
		ucm_refuse(ucm, VERBS_REJECT_BY_PROVIDER, DAPL_NO_DATA);
	} else if (ucm->state != UCM_AWAITING_READY && ucm->state != UCM_CONNECTED) {
		remember(ucm);
	} else if (connection->resolution) {
		ucm_stop_asking(ucm);
		ucm->state = UCM_ENDED;
		remember(ucm);
	} else {
		/* A peer that has had our reply thinks itself connected. */
		disconnect(ucm);
	}
}
