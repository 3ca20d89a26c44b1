/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes and interprets the part of a connection message that describes a queue pair. */
#include "openib_common/message.h"

#include <endian.h>

#include "dapl/log.h"
#include "openib_common/datagram.h"
#include "openib_common/gid.h"

#define OFFER_MARK "GID"

struct verbs_terms verbs_propose(const struct dapl_nic *nic, const union dapl_address *address)
{
	const struct ibv_gid_entry *const gid = verbs_preferred_gid(nic, address);

	return (struct verbs_terms){ .mtu = nic->mtu,
				     .offers_gid = gid != NULL,
				     .gid = gid ? *gid : (struct ibv_gid_entry){} };
}

struct verbs_header verbs_header_for(const struct dapl_ep *ep, enum verbs_message_type type,
				     const struct verbs_terms *terms, uint32_t private_data_size)
{
	const struct dapl_nic *const nic = ep->qp->nic;
	struct verbs_header header;

	/* It goes to a peer, so not even padding may be left unset. */
	memset(&header, 0, sizeof(header));
	header.version = htobe16(VERBS_VERSION);
	header.type = htobe16((uint16_t)type);
	header.private_data_size = htobe16((uint16_t)private_data_size);
	header.reads_in = (uint8_t)MIN(ep->config.attributes.max_rdma_read_in, UINT8_MAX);
	header.mtu = (uint8_t)terms->mtu;
	header.source.lid = htobe16(nic->port_attributes.lid);
	header.source.qp_number = htobe32(ep->qp->qp->qp_num);
	header.source.qp_type = (uint8_t)ep->qp->qp->qp_type;
	memcpy(header.source.gid, nic->gid.raw, sizeof(header.source.gid));
	if (terms->offers_gid) {
		memcpy(header.offer.mark, OFFER_MARK, sizeof(header.offer.mark));
		header.offer.type = (uint8_t)terms->gid.gid_type;
		memcpy(header.offer.gid, terms->gid.gid.raw, sizeof(header.offer.gid));
	}
	return header;
}

static bool states_mtu(const struct verbs_header *header)
{
	return be16toh(header->version) >= VERBS_VERSION_WITH_MTU;
}

bool verbs_header_is_for_datagrams(const struct verbs_header *header)
{
	return header->source.qp_type == IBV_QPT_UD;
}

bool verbs_header_is_usable(const struct verbs_header *header)
{
	return (header->source.qp_type == IBV_QPT_RC || verbs_header_is_for_datagrams(header)) &&
	       be32toh(header->source.qp_number) < 1 << 24 &&
	       (!states_mtu(header) || (header->mtu >= IBV_MTU_256 && header->mtu <= IBV_MTU_4096));
}

static enum ibv_mtu agree_on_mtu(const struct dapl_nic *nic, const struct verbs_header *peer)
{
	if (states_mtu(peer))
		return MIN(nic->mtu, (enum ibv_mtu)peer->mtu);
	/* An older peer uses its own DAPL_IB_MTU, presumably the same as ours, or else 2048. */
	return nic->device->settings.mtu == DAPL_UNSET ? MIN(nic->mtu, IBV_MTU_2048) : nic->mtu;
}

bool verbs_reply_is_usable(const struct verbs_header *reply, const struct dapl_ep *ep)
{
	return verbs_header_is_usable(reply) && reply->source.qp_type == ep->qp->qp->qp_type;
}

bool verbs_connect_to(struct dapl_connection *connection, const struct verbs_header *peer,
		      struct verbs_terms *terms)
{
	struct dapl_ep *const ep = connection->ep;
	DAT_EP_ATTR *const attributes = &ep->config.attributes;
	const DAT_COUNT peers_reads_in =
		be16toh(peer->version) >= VERBS_VERSION_WITH_READS ? peer->reads_in : UINT8_MAX;
	struct verbs_path path = {
		.qp_number = be32toh(peer->source.qp_number),
		.lid = be16toh(peer->source.lid),
		.mtu = agree_on_mtu(ep->qp->nic, peer),
		.reads_in = (uint8_t)MIN(attributes->max_rdma_read_in, UINT8_MAX),
		.reads_out = (uint8_t)MIN(attributes->max_rdma_read_out, peers_reads_in),
	};

	terms->mtu = path.mtu;
	terms->offers_gid = terms->offers_gid &&
			    memcmp(peer->offer.mark, OFFER_MARK, sizeof(peer->offer.mark)) == 0 &&
			    verbs_gids_match(&terms->gid, peer->offer.gid, peer->offer.type);
	memcpy(path.gid.raw, terms->offers_gid ? peer->offer.gid : peer->source.gid,
	       sizeof(path.gid.raw));
	path.own_gid_index =
		terms->offers_gid ? (uint8_t)terms->gid.gid_index : terms->stated_gid_index;
	dapl_log(DAPL_LOG_CM, "connecting to %s from GID index %u",
		 dapl_address_text(&connection->peer).text, path.own_gid_index);

	const int error = dapl_ep_is_for_datagrams(ep)
				  ? verbs_datagram_resolve(ep->qp, &path, &connection->destination)
				  : verbs_qp_start(ep->qp, &path);

	if (error) {
		dapl_report(error, "%s port %u cannot reach the RDMA port of %s",
			    ibv_get_device_name(ep->qp->nic->context->device), ep->qp->nic->port,
			    dapl_address_text(&connection->peer).text);
		return false;
	}
	if (!dapl_ep_is_for_datagrams(ep))
		attributes->max_rdma_read_out = path.reads_out;
	return true;
}
