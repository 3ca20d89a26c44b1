/* SPDX-License-Identifier: BSD-2-Clause */
/* The Terminate message: why a connection ends, and which request is to blame. */
#include "dapl/log.h"
#include "soft/iwarp/iwarp.h"

struct terminate_payload {
	struct rdmap_terminate cause;
	struct iwarp_header culprit;
} IWARP_PACKED;

/* RFC 5040 has DDP report what it checks of a write, and RDMAP the rest. */
static struct rdmap_terminate cause_of(enum soft_fault fault, bool tagged)
{
	const uint8_t checker = tagged ? TERMINATE_TAGGED : TERMINATE_PROTECTION;

	switch (fault) {
	case SOFT_BAD_KEY:
		return (struct rdmap_terminate){ .layer_and_type = checker, .code = 0x00 };
	case SOFT_BAD_RANGE:
		return (struct rdmap_terminate){ .layer_and_type = checker, .code = 0x01 };
	case SOFT_BAD_ZONE:
		return (struct rdmap_terminate){ .layer_and_type = checker,
						 .code = tagged ? 0x02 : 0x03 };
	case SOFT_BAD_RIGHTS:
		return (struct rdmap_terminate){ .layer_and_type = TERMINATE_PROTECTION,
						 .code = 0x02 };
	case SOFT_TOO_LONG:
		return (struct rdmap_terminate){ .layer_and_type = TERMINATE_UNTAGGED,
						 .code = 0x05 };
	case SOFT_MALFORMED:
		return (struct rdmap_terminate){ .layer_and_type = TERMINATE_OPERATION,
						 .code = 0xff };
	case SOFT_BAD_CRC:
		return (struct rdmap_terminate){ .layer_and_type = TERMINATE_MPA, .code = 0x02 };
	default:
		return (struct rdmap_terminate){ .layer_and_type = TERMINATE_LOCAL };
	}
}

void iwarp_terminate(struct soft_link *link, enum soft_fault fault, const struct soft_frame *frame)
{
	const bool tagged = frame && iwarp_queue_of(frame->kind) == DDP_QUEUES;
	struct terminate_payload payload = { .cause = cause_of(fault, tagged) };
	uint32_t size = sizeof(payload.cause);

	/* The type of error implies the kind of header, so a local one has none. */
	if (frame && payload.cause.layer_and_type != TERMINATE_LOCAL) {
		struct soft_frame whole = *frame;

		if (frame->kind == SOFT_WRITE)
			whole.size = frame->length;
		iwarp_encode(&whole, &payload.culprit);
		payload.cause.flags = TERMINATE_HAS_LENGTH | TERMINATE_HAS_DDP;
		size += tagged ? IWARP_TAGGED_SIZE : IWARP_UNTAGGED_SIZE;
		if (frame->kind == SOFT_READ) {
			payload.cause.flags |= TERMINATE_HAS_RDMAP;
			size += (uint32_t)sizeof(payload.culprit.read);
		}
	}

	const struct iwarp_header header = {
		.length = htobe16((uint16_t)(IWARP_UNTAGGED_SIZE - IWARP_LENGTH_SIZE + size)),
		.ddp = DDP_VERSION | DDP_LAST,
		.rdmap = RDMAP_VERSION | RDMAP_TERMINATE,
		.untagged = { .queue = htobe32(DDP_TERMINATES), .message = htobe32(1) },
	};

	iwarp_acknowledge(iwarp_link_of(link));
	iwarp_append(iwarp_link_of(link), &header, &payload, size);
}

static bool is_culprit(const struct soft_request *request, DAPL_UNUSED uint32_t number,
		       const void *evidence)
{
	const struct terminate_payload *const payload = evidence;
	const struct iwarp_header *const header = &payload->culprit;

	if (!(payload->cause.flags & TERMINATE_HAS_DDP))
		return false;
	if (!(header->ddp & DDP_TAGGED))
		return iwarp_queue_of(request->kind) == be32toh(header->untagged.queue) &&
		       request->tag == be32toh(header->untagged.message);

	const uint64_t offset = be64toh(header->tagged.address) - request->address;
	const uint32_t frame_size = be16toh(header->length) + IWARP_LENGTH_SIZE;
	const uint32_t size = frame_size - MIN(frame_size, IWARP_TAGGED_SIZE);

	return request->kind == SOFT_WRITE && request->key == be32toh(header->tagged.key) &&
	       offset <= request->length && size <= request->length - offset;
}

DAPL_COLD void iwarp_take_terminate(struct iwarp_link *iwarp, const uint8_t *bytes, uint32_t size)
{
	struct dapl_qp *const qp = iwarp->link.qp;
	struct terminate_payload payload = {};

	memcpy(&payload, bytes, MIN(size, sizeof(payload)));

	const uint8_t type = payload.cause.layer_and_type;

	dapl_log(DAPL_LOG_DTO_ERROR, "%s ended the connection: layer %u, type %u, code %#x",
		 dapl_address_text(&qp->connection->peer).text, type >> 4U, type & 0xfU,
		 payload.cause.code);
	soft_refused(qp,
		     type == TERMINATE_PROTECTION || type == TERMINATE_TAGGED
			     ? DAT_DTO_ERR_REMOTE_ACCESS
			     : DAT_DTO_ERR_REMOTE_RESPONDER,
		     is_culprit, &payload);
}
