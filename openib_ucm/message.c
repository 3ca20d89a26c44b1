/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes a UCM datagram. */
#include "openib_ucm/message.h"

#include <endian.h>

static bool is_known(uint16_t type)
{
	return (type >= VERBS_REQUEST && type <= VERBS_DISCONNECT_REPLY) || type == VERBS_WAIT;
}

bool ucm_decode(const void *bytes, size_t length, struct ucm_message *message)
{
	struct verbs_header *const header = &message->header;

	if (length < sizeof(*header) || length > sizeof(*message))
		return false;
	memset(message, 0, sizeof(*message));
	memcpy(header, bytes, sizeof(*header));

	const uint16_t version = be16toh(header->version);
	/* DAPL 2.1.10 leaves the request's size in messages that have no data. */
	const size_t size = MIN(be16toh(header->private_data_size), length - sizeof(*header));

	header->private_data_size = htobe16((uint16_t)size);
	memcpy(message->data, (const uint8_t *)bytes + sizeof(*header), size);

	if (version < VERBS_VERSION_WITH_READS)
		header->reads_in = 0;
	if (version < VERBS_VERSION_WITH_WIDE_PORTS)
		header->source_port_high = header->destination_port_high = 0;
	/* Here the sign of a peer that states no MTU is a 0, whatever version it claims. */
	if (version < VERBS_VERSION_WITH_MTU)
		header->mtu = 0;
	else if (!header->mtu)
		header->version = htobe16(VERBS_VERSION_WITH_MTU - 1);
	return version >= VERBS_OLDEST_VERSION && is_known(be16toh(header->type));
}

uint32_t ucm_source_port(const struct verbs_header *header)
{
	return (uint32_t)header->source_port_high << 16 | be16toh(header->source_port);
}

uint32_t ucm_destination_port(const struct verbs_header *header)
{
	return (uint32_t)header->destination_port_high << 16 | be16toh(header->destination_port);
}

bool ucm_asks_for_wait(const struct verbs_header *request)
{
	return memcmp(request->alternates, UCM_WAIT_MARK, sizeof(UCM_WAIT_MARK)) == 0;
}
