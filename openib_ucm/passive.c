/* SPDX-License-Identifier: BSD-2-Clause */
/* Listening for UCM requests, and answering them. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_ucm/ucm.h"

static struct dapl_listener *find_listener(struct dapl_cm *cm, uint16_t service)
{
	struct ucm_entry *const entry = ucm_index_find(&cm->listeners, ucm_number_key(service));

	return entry ? container_of(entry, struct dapl_listener, entry) : NULL;
}

DAT_RETURN dapl_cm_listen(struct dapl_device *device, struct dapl_sp *sp, DAT_CONN_QUAL qualifier,
			  struct dapl_listener **opened)
{
	const uint16_t service = (uint16_t)qualifier;
	const union dapl_address address = dapl_address_with_port(&device->address, service);

	if (!service)
		return dapl_fail(DAPL_BAD_ARGUMENT(2), "qualifier %ju would mean service 0",
				 (uintmax_t)qualifier);
	if (find_listener(device->cm, service))
		return dapl_listen_failed(EADDRINUSE, &address);

	struct dapl_listener *const listener = malloc(sizeof(*listener));

	if (!listener)
		return DAPL_NO_MEMORY;
	*listener = (struct dapl_listener){ .cm = device->cm, .sp = sp, .qualifier = qualifier };
	ucm_index_add(&device->cm->listeners, &listener->entry, ucm_number_key(service));
	*opened = listener;
	return DAT_SUCCESS;
}

void dapl_cm_unlisten(struct dapl_listener *listener)
{
	ucm_index_remove(&listener->cm->listeners, &listener->entry);
	free(listener);
}

/* Until an accept, the record's message is a reject. */
static void address_answer(struct ucm_connection *ucm, const struct verbs_header *request)
{
	struct verbs_header *const own = &ucm->own.header;

	own->source_port = request->destination_port;
	own->source_port_high = request->destination_port_high;
	own->destination_port = request->source_port;
	own->destination_port_high = request->source_port_high;
	own->destination_id = request->source_id;
	own->reads_in = request->reads_in;
	own->mtu = request->mtu;
	own->source.qp_type = request->source.qp_type;
	own->destination.ib = request->source;
}

static void refuse_unheard(struct ucm_connection *ucm, const struct verbs_header *request)
{
	struct verbs_header *const own = &ucm->own.header;

	own->source_qp = request->destination_qp;
	own->source_id = own->destination_id = 0;
	own->reads_in = own->mtu = 0;
	own->source = request->destination.ib;
	/* By this, DAPL 2.1.10 chooses between the events of the two kinds of endpoint. */
	own->source.qp_type = request->source.qp_type;
	ucm_refuse(ucm, VERBS_REJECT_BY_PROVIDER, DAPL_NO_DATA);
}

/* Without memory for it, a request is as good as lost, and will come again. */
void ucm_take_request(struct dapl_cm *cm, const union dapl_address *sender,
		      const struct ucm_message *request)
{
	const struct verbs_header *const header = &request->header;
	const struct dapl_listener *const listener =
		find_listener(cm, be16toh(header->destination_port));
	struct ucm_connection *const ucm = ucm_connection_create(cm, sender);

	if (!ucm)
		return;

	const struct ucm_key key = ucm_ports_key(ucm->peer, header);
	struct ucm_entry *const predecessor = ucm_index_find(&cm->by_ports, key);

	if (predecessor)
		ucm_index_remove(&cm->by_ports, predecessor);
	ucm_index_add(&cm->by_ports, &ucm->by_ports, key);
	ucm->state = UCM_AWAITING_CONSUMER;
	ucm->request = *header;
	address_answer(ucm, header);

	if (!listener || header->destination_qp != cm->device->address.ib.qp_number) {
		refuse_unheard(ucm, header);
	} else if (!verbs_header_is_usable(header)) {
		ucm_refuse(ucm, VERBS_REJECT_BY_PROVIDER, DAPL_NO_DATA);
	} else {
		ucm->connection.for_datagrams = verbs_header_is_for_datagrams(header);
		ucm->connection.local_qualifier = listener->qualifier;
		ucm->connection.remote_qualifier = ucm_source_port(header);
		dapl_connection_requested(
			&ucm->connection, listener->sp,
			(struct dapl_private_data){ request->data,
						    be16toh(header->private_data_size) });
	}
}

void ucm_take_while_deciding(struct ucm_connection *ucm, const struct verbs_header *header)
{
	const uint16_t type = be16toh(header->type);

	if (type == VERBS_REQUEST && ucm_asks_for_wait(header))
		ucm_send(ucm, VERBS_WAIT);
	else if (type == VERBS_REJECT_BY_PROVIDER)
		ucm_end(ucm, UCM_REFUSED, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
}

bool dapl_cm_accept(struct dapl_connection *connection, struct dapl_private_data data)
{
	struct ucm_connection *const ucm = ucm_connection_of(connection);
	enum ibv_mtu mtu;

	if (!ucm_connect_ep(ucm, &ucm->request, &mtu))
		return false;
	ucm_describe_ep(ucm, connection->ep, mtu, data);
	ucm_ask(ucm, UCM_AWAITING_READY);
	return true;
}

void dapl_cm_reject(struct dapl_connection *connection, struct dapl_private_data data)
{
	ucm_refuse(ucm_connection_of(connection), VERBS_REJECT_BY_CONSUMER, data);
}

void ucm_take_confirmation(struct ucm_connection *ucm, const struct verbs_header *header)
{
	const uint16_t type = be16toh(header->type);

	if (type == VERBS_REQUEST) {
		ucm_send(ucm, VERBS_REPLY);
	} else if (type == VERBS_REJECT_BY_PROVIDER) {
		ucm_end(ucm, UCM_REFUSED, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	} else if (type == VERBS_READY || type == VERBS_DISCONNECT) {
		ucm_stop_asking(ucm);
		ucm->state = UCM_CONNECTED;
		dapl_connection_established(&ucm->connection, DAPL_NO_DATA);
		/* Only a peer that was connected disconnects, so its confirmation was lost. */
		if (type == VERBS_DISCONNECT) {
			ucm_send(ucm, VERBS_DISCONNECT_REPLY);
			ucm_end(ucm, UCM_ENDED, DAT_CONNECTION_EVENT_DISCONNECTED);
		}
	}
}
