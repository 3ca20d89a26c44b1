/* SPDX-License-Identifier: BSD-2-Clause */
/* The side of a UCM connection that asks for it. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_ucm/ucm.h"

static void take_reply(struct ucm_connection *ucm, const struct verbs_header *reply,
		       struct dapl_private_data data)
{
	struct verbs_header *const own = &ucm->own.header;
	enum ibv_mtu mtu;

	own->destination_id = reply->source_id;
	own->destination.ib = reply->source;
	/* After either failure, the core's release withdraws the request. */
	if (!verbs_reply_is_usable(reply, ucm->connection.ep)) {
		dapl_log(DAPL_LOG_WARNING, "%s sent a reply that makes no sense",
			 dapl_address_text(&ucm->connection.peer).text);
		ucm_end(ucm, UCM_AWAITING_REPLY, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	} else if (!ucm_connect_ep(ucm, reply, &mtu)) {
		ucm_end(ucm, UCM_AWAITING_REPLY, DAT_CONNECTION_EVENT_UNREACHABLE);
	} else {
		own->mtu = (uint8_t)mtu;
		ucm_stop_asking(ucm);
		ucm->state = UCM_CONNECTED;
		ucm_send(ucm, VERBS_READY);
		dapl_connection_established(&ucm->connection, data);
	}
}

void ucm_take_answer(struct ucm_connection *ucm, const struct ucm_message *answer)
{
	const uint16_t type = be16toh(answer->header.type);
	const struct dapl_private_data data = { answer->data,
						be16toh(answer->header.private_data_size) };

	if (type == VERBS_REPLY) {
		take_reply(ucm, &answer->header, data);
	} else if (type == VERBS_REJECT_BY_CONSUMER) {
		ucm_stop_asking(ucm);
		ucm->state = UCM_REFUSED;
		dapl_connection_rejected(&ucm->connection, data);
	} else if (type != VERBS_WAIT) { /* To have been heard is all that one is for. */
		if (type == VERBS_DISCONNECT)
			ucm_send(ucm, VERBS_DISCONNECT_REPLY);
		ucm_end(ucm, UCM_REFUSED, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	}
}

DAT_RETURN dapl_cm_connect(struct dapl_ep *ep, const union dapl_address *peer,
			   DAT_CONN_QUAL qualifier, struct dapl_private_data data,
			   struct dapl_connection **connection)
{
	const DAT_RETURN malformed = DAPL_ERROR(DAT_INVALID_ADDRESS, DAT_INVALID_ADDRESS_MALFORMED);
	struct dapl_cm *const cm = dapl_device_of(&ep->object)->cm;
	const char *const fault = ucm_address_fault(cm, peer);
	union dapl_address address = *peer;

	if (fault)
		return dapl_fail(malformed, "cannot connect to %s: %s",
				 dapl_address_text(peer).text, fault);
	if (!(uint16_t)qualifier)
		return dapl_fail(malformed, "qualifier %ju would mean service 0",
				 (uintmax_t)qualifier);
	/* RoCE has no LIDs, and a consumer may have put a socket's port there. */
	if (ucm_is_roce(cm))
		address.ib.lid = 0;

	struct ucm_connection *const ucm = ucm_connection_create(cm, &address);

	if (!ucm)
		return DAPL_NO_MEMORY;

	struct verbs_header *const header = &ucm->own.header;
	const uint32_t id = be32toh(header->source_id);

	ucm->active = true;
	ucm->connection.local_qualifier = id;
	ucm->connection.remote_qualifier = qualifier;
	header->source_port = htobe16((uint16_t)id);
	header->source_port_high = (uint8_t)(id >> 16);
	header->destination_port = htobe16((uint16_t)qualifier);
	header->destination = address;
	header->destination.ib.qp_number = 0;
	ucm_describe_ep(ucm, ep, cm->device->nic->mtu, data);
	ucm_ask(ucm, UCM_AWAITING_REPLY);
	*connection = &ucm->connection;
	return DAT_SUCCESS;
}
