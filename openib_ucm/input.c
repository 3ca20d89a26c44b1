/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the record that a message belongs to, and answers for connections that are made or over. */
#include <endian.h>

#include "dapl/log.h"
#include "openib_ucm/ucm.h"

struct ucm_key ucm_ports_key(const struct ucm_peer *peer, const struct verbs_header *from_peer)
{
	return (struct ucm_key){ { (uintptr_t)peer, ucm_source_port(from_peer),
				   ucm_destination_port(from_peer) } };
}

static struct ucm_connection *find_by_id(struct dapl_cm *cm, uint32_t id)
{
	struct ucm_entry *const entry = ucm_index_find(&cm->by_id, ucm_number_key(id));

	return entry ? container_of(entry, struct ucm_connection, by_id) : NULL;
}

/* A request names no id of ours, and nor does its withdrawal or a reject for want of a listener. */
static struct ucm_connection *look_up(struct dapl_cm *cm, const struct ucm_peer *peer,
				      const struct verbs_header *header)
{
	const bool is_request = be16toh(header->type) == VERBS_REQUEST;

	if (header->destination_id && !is_request)
		return find_by_id(cm, be32toh(header->destination_id));

	struct ucm_entry *const entry =
		is_request || header->source_id
			? ucm_index_find(&cm->by_ports, ucm_ports_key(peer, header))
			: NULL;

	if (entry)
		return container_of(entry, struct ucm_connection, by_ports);
	return is_request ? NULL : find_by_id(cm, ucm_destination_port(header));
}

/* The ports' upper bytes are not compared, because old peers do not send them back. */
static bool belongs_to(const struct ucm_connection *ucm, const struct ucm_peer *peer,
		       const struct verbs_header *header)
{
	const struct verbs_header *const own = &ucm->own.header;

	return ucm->peer == peer && header->destination_qp == own->source_qp &&
	       header->source_port == own->destination_port &&
	       header->destination_port == own->source_port &&
	       (!header->source_id || !own->destination_id ||
		header->source_id == own->destination_id);
}

/* A new process may have an old one's address, and then it counts its ids from 1 again. */
static bool is_repeat(const struct ucm_connection *ucm, const struct verbs_header *request)
{
	return request->source.qp_number == ucm->request.source.qp_number &&
	       (request->retries || ucm->state == UCM_AWAITING_CONSUMER ||
		ucm->state == UCM_AWAITING_READY);
}

static void take_after_handshake(struct ucm_connection *ucm, enum verbs_message_type type)
{
	const bool is_question = type == (ucm->active ? VERBS_REPLY : VERBS_REQUEST);
	const bool is_last = type == VERBS_DISCONNECT_REPLY || type == VERBS_REJECT_BY_PROVIDER;

	if (is_question && ucm->active && ucm->state != UCM_REFUSED)
		ucm_send(ucm, VERBS_READY);
	else if (is_question && ucm->state != UCM_CONNECTED)
		ucm_send(ucm, ucm->refusal);
	else if (type == VERBS_DISCONNECT)
		ucm_send(ucm, VERBS_DISCONNECT_REPLY);

	if (ucm->state == UCM_CONNECTED
		    ? type == VERBS_DISCONNECT
		    : ucm->state == UCM_DISCONNECTING && (type == VERBS_DISCONNECT || is_last))
		ucm_end(ucm, UCM_ENDED, DAT_CONNECTION_EVENT_DISCONNECTED);
}

static void dispatch(struct ucm_connection *ucm, const struct ucm_message *message)
{
	if (ucm->state == UCM_AWAITING_REPLY)
		ucm_take_answer(ucm, message);
	else if (ucm->state == UCM_AWAITING_CONSUMER)
		ucm_take_while_deciding(ucm, &message->header);
	else if (ucm->state == UCM_AWAITING_READY)
		ucm_take_confirmation(ucm, &message->header);
	else
		take_after_handshake(ucm, be16toh(message->header.type));
}

/* The sender's IA address. */
static union dapl_address sender_of(const struct verbs_header *header)
{
	union dapl_address sender = { .ib = { .family = AF_INET6,
					      .lid = header->source.lid,
					      .qp_number = header->source_qp,
					      .qp_type = IBV_QPT_UD } };

	memcpy(sender.ib.gid, header->source.gid, sizeof(sender.ib.gid));
	return sender;
}

void ucm_receive(struct ucm_mailbox *mailbox, const void *bytes, size_t length, uint32_t senders_qp)
{
	struct dapl_cm *const cm = container_of(mailbox, struct dapl_cm, mailbox);
	struct ucm_message message;
	const struct verbs_header *const header = &message.header;

	if (!ucm_decode(bytes, length, &message) || be32toh(header->source_qp) != senders_qp) {
		dapl_log(DAPL_LOG_CM, "dropped %zu bytes from queue pair %#x: not a message",
			 length, senders_qp);
		return;
	}

	const union dapl_address sender = sender_of(header);
	const bool is_request = be16toh(header->type) == VERBS_REQUEST;
	struct ucm_peer *const peer = ucm_peer_find(cm, &sender);
	struct ucm_connection *const ucm = peer ? look_up(cm, peer, header) : NULL;

	if (peer)
		peer->heard++;
	if (ucm && belongs_to(ucm, peer, header) && (!is_request || is_repeat(ucm, header)))
		dispatch(ucm, &message);
	else if (is_request && !ucm_address_fault(cm, &sender))
		ucm_take_request(cm, &sender, &message);
}
