/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes and reads MPA requests and replies. */
#include "soft/cm/mpa.h"

#define REQUEST_KEY "MPA ID Req Frame"
#define REPLY_KEY "MPA ID Rep Frame"

enum {
	REVISION = 2
};

/* The first four bytes of private data in an enhanced message. */
struct depths {
	__be16 reads_in, reads_out;
};

enum {
	DEPTH_MASK = 0x3fff,
	IN_PEER_TO_PEER = 0x8000,
	OUT_READY_BY_WRITE = 0x8000,
	OUT_READY_BY_READ = 0x4000,
};

/*
 * MPA has no field for features. We take any number of reads, so we state this one, which is more
 * than any adapter would repeat. A peer that states it too is ours, and has RFC 7306.
 */
enum {
	OUR_READS_IN = 0x2da1
};
/* Others size a queue by it. */
enum {
	MAX_FOREIGN_READS_IN = 128
};

size_t mpa_size(const struct mpa_header *header, bool is_reply)
{
	if (memcmp(header->key, is_reply ? REPLY_KEY : REQUEST_KEY, sizeof(header->key)) != 0 ||
	    header->revision > REVISION || be16toh(header->size) > MPA_MAX_DATA)
		return 0;
	return sizeof(*header) + be16toh(header->size);
}

bool mpa_parse(const struct mpa_message *message, struct mpa_offer *offer)
{
	const struct mpa_header *const header = &message->header;
	struct depths depths;

	/* A revision 1 peer does not say how many reads it takes. */
	*offer = (struct mpa_offer){
		.flags = header->revision < REVISION ? header->flags & (uint8_t)~MPA_ENHANCED
						     : header->flags,
		.revision = header->revision,
		.terms = { .uses_crc = header->flags & MPA_CRC, .max_reads = 1 },
		.data = { message->data, be16toh(header->size) },
	};
	if (!(offer->flags & MPA_ENHANCED))
		return true;
	if (offer->data.size < sizeof(depths))
		return false;

	memcpy(&depths, message->data, sizeof(depths));
	offer->data.bytes = message->data + sizeof(depths);
	offer->data.size -= (uint32_t)sizeof(depths);
	offer->peer_to_peer = be16toh(depths.reads_in) & IN_PEER_TO_PEER;
	offer->ready_by_write = (be16toh(depths.reads_out) & ~DEPTH_MASK) != OUT_READY_BY_READ;
	offer->terms.max_reads = be16toh(depths.reads_in) & DEPTH_MASK;
	offer->terms.peer_is_ours = offer->terms.max_reads == OUR_READS_IN;
	return true;
}

static size_t compose(struct mpa_message *message, const char *key, const struct mpa_offer *offer)
{
	const uint32_t ready = offer->ready_by_write ? OUT_READY_BY_WRITE : OUT_READY_BY_READ;
	const struct depths depths = {
		htobe16((offer->terms.peer_is_ours ? OUR_READS_IN : MAX_FOREIGN_READS_IN) |
			(offer->peer_to_peer ? IN_PEER_TO_PEER : 0)),
		htobe16((uint16_t)(MIN(offer->terms.max_reads, (uint32_t)SOFT_MAX_READS) |
				   (offer->peer_to_peer ? ready : 0))),
	};
	uint8_t *end = message->data;

	if (offer->flags & MPA_ENHANCED)
		end = mempcpy(end, &depths, sizeof(depths));
	if (offer->data.size)
		end = mempcpy(end, offer->data.bytes, offer->data.size);
	memcpy(message->header.key, key, sizeof(message->header.key));
	message->header.flags = offer->flags;
	message->header.revision = offer->revision;
	message->header.size = htobe16((uint16_t)(end - message->data));
	return (size_t)(end - (uint8_t *)message);
}

size_t mpa_request(struct mpa_message *message, struct dapl_private_data data)
{
	const struct mpa_offer offer = {
		.flags = MPA_ENHANCED,
		.revision = REVISION,
		.peer_to_peer = true,
		.ready_by_write = true,
		.terms = { .peer_is_ours = true, .max_reads = SOFT_MAX_READS },
		.data = data,
	};

	return compose(message, REQUEST_KEY, &offer);
}

size_t mpa_reply(struct mpa_message *message, const struct mpa_offer *request, bool rejects,
		 struct dapl_private_data data)
{
	struct mpa_offer offer = *request;

	offer.flags = (request->flags & (MPA_CRC | MPA_ENHANCED)) | (rejects ? MPA_REJECT : 0);
	offer.data = data;
	return compose(message, REPLY_KEY, &offer);
}
