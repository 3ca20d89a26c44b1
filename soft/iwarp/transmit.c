/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes frames. Small ones are gathered into one call; large ones go from the consumer's memory.
 */
#include "soft/iwarp/iwarp.h"
#include "soft/lease.h"
#include "soft/syscalls.h"

#define MAX_GATHERED 2048U
#define GATHER_LIMIT (16U << 10)
#define FRAMES_PER_CALL 17U

static uint32_t header_size_of(const struct iwarp_header *header)
{
	return iwarp_header_size(header->rdmap);
}

/* A frame that cannot be finished spoils the stream. */
static void copy_payload(struct iwarp_link *iwarp, void *to, const void *payload, size_t size)
{
	if (!soft_copy(iwarp->link.qp->nic, to, payload, size)) {
		iwarp->output_is_lost = true;
		iwarp->error = EFAULT;
	}
}

void iwarp_append(struct iwarp_link *iwarp, const struct iwarp_header *header, const void *payload,
		  uint32_t size)
{
	const uint32_t trailer = iwarp_trailer_size(size);
	const uint32_t total = header_size_of(header) + size + trailer;

	iwarp_make_room(&iwarp->output, total);

	uint8_t *const start = iwarp->output.bytes + iwarp->output.end;
	uint8_t *const body = mempcpy(start, header, header_size_of(header));

	if (size)
		copy_payload(iwarp, body, payload, size);
	memset(body + size, 0, trailer);
	if (iwarp->uses_crc) {
		const uint32_t crc = htole32(iwarp_crc32c(0, start, total - IWARP_CRC_SIZE));

		memcpy(start + total - IWARP_CRC_SIZE, &crc, sizeof(crc));
	}
	iwarp->output.end += total;
}

/* How much the socket took. Once it has failed, all is dropped, and reading will tell why. */
static size_t send_vector(struct iwarp_link *iwarp, struct iovec *vector, size_t count,
			  size_t total)
{
	const ssize_t sent =
		iwarp->output_is_lost ? 0 : soft_send(iwarp->link.fd, vector, count, 0);

	if (sent < 0 && errno != EAGAIN && errno != ENOBUFS && errno != ENOMEM) {
		iwarp->output_is_lost = true;
		iwarp->error = errno;
	}

	const size_t taken = iwarp->output_is_lost ? total : (size_t)MAX(sent, 0);

	iwarp->congested = taken < total;
	return taken;
}

static void send_output(struct iwarp_link *iwarp)
{
	struct iwarp_buffer *const output = &iwarp->output;
	struct iovec vector = { output->bytes + output->start, iwarp_buffered(output) };

	iwarp->congested = false;
	if (vector.iov_len)
		output->start += (uint32_t)send_vector(iwarp, &vector, 1, vector.iov_len);
}

static void append_note(struct iwarp_link *iwarp, uint32_t key, uint64_t address)
{
	const struct soft_frame note = {
		.kind = SOFT_WRITE, .flags = SOFT_LAST, .key = key, .address = address
	};
	struct iwarp_header header;

	iwarp_encode(&note, &header);
	iwarp_append(iwarp, &header, NULL, 0);
}

void iwarp_acknowledge(struct iwarp_link *iwarp)
{
	const uint32_t executed = iwarp->link.qp->responder.executed;

	if (iwarp->link.peer_is_ours && executed != iwarp->announced)
		append_note(iwarp, 0, IWARP_EXECUTED + executed);
	iwarp->announced = executed;
}

void iwarp_flush(struct soft_link *link)
{
	struct iwarp_link *const iwarp = iwarp_link_of(link);

	/* Acknowledgements must not pile up for a peer that reads nothing. */
	if (iwarp->congested)
		send_output(iwarp);
	if (!iwarp->congested) {
		iwarp_acknowledge(iwarp);
		send_output(iwarp);
	}
	/*
	 * To any other peer a request is done once it is sent, as on an iWARP adapter. An empty
	 * read would tell when it was placed, but a busy Linux siw answers one with stale data.
	 */
	if (!link->peer_is_ours && !iwarp->congested && !iwarp->output_is_lost)
		soft_acknowledge(link->qp, link->qp->requester.sent);
	/* Registered memory that has been unmapped: the socket is sound, so reading will not tell.
	 */
	if (iwarp->error == EFAULT)
		soft_end(link->qp, DAT_CONNECTION_EVENT_BROKEN);
	if (unlikely(!iwarp->vigil.kept))
		iwarp_start_vigil(iwarp);
	if (iwarp->armed)
		iwarp_update_watch(iwarp);
}

bool iwarp_send_ready(struct soft_link *link)
{
	struct iwarp_link *const iwarp = iwarp_link_of(link);

	append_note(iwarp, 0, link->peer_is_ours ? IWARP_EXECUTED : 0);
	send_output(iwarp);
	return !iwarp->congested && !iwarp->output_is_lost;
}

static uint32_t gather(struct iwarp_link *iwarp, const struct soft_frame *frame,
		       const void *payload)
{
	const struct soft_frame piece =
		soft_frame_head(frame, soft_cut(frame->size, IWARP_MAX_PAYLOAD));
	struct iwarp_header header;

	iwarp_encode(&piece, &header);
	iwarp_append(iwarp, &header, payload, piece.size);
	return piece.size;
}

/* A frame that the socket took in part must be finished from our own memory. */
static void keep_rest(struct iwarp_link *iwarp, const struct iovec parts[3], size_t sent)
{
	struct iwarp_buffer *const output = &iwarp->output;

	output->start = (uint32_t)sent;
	output->end = 0;
	for (size_t i = 0; i < 3; i++) {
		const size_t skipped = MIN(sent, parts[i].iov_len);

		copy_payload(iwarp, output->bytes + output->end + skipped,
			     (uint8_t *)parts[i].iov_base + skipped, parts[i].iov_len - skipped);
		output->end += (uint32_t)parts[i].iov_len;
		sent -= skipped;
	}
}

static int64_t send_directly(struct iwarp_link *iwarp, struct soft_frame frame, const void *payload)
{
	static uint8_t zeros[IWARP_MAX_TRAILER];
	struct iwarp_header headers[FRAMES_PER_CALL];
	struct iovec vector[1 + 3 * FRAMES_PER_CALL];
	const uint32_t earlier = iwarp_buffered(&iwarp->output);
	uint8_t *source = soft_pointer((uintptr_t)payload);
	size_t count = 0, total = earlier;

	vector[count++] = (struct iovec){ iwarp->output.bytes + iwarp->output.start, earlier };
	for (size_t i = 0; i < FRAMES_PER_CALL && frame.size; i++) {
		const struct soft_frame piece =
			soft_frame_head(&frame, soft_cut(frame.size, IWARP_MAX_PAYLOAD));
		const uint32_t header_size = iwarp_encode(&piece, &headers[i]);

		vector[count++] = (struct iovec){ &headers[i], header_size };
		vector[count++] = (struct iovec){ source, piece.size };
		vector[count++] = (struct iovec){ zeros, iwarp_trailer_size(piece.size) };
		total += header_size + piece.size + iwarp_trailer_size(piece.size);
		source += piece.size;
		soft_frame_skip(&frame, piece.size);
	}

	size_t sent = send_vector(iwarp, vector, count, total);
	int64_t taken = 0;

	iwarp->output.start += (uint32_t)MIN(sent, earlier);
	sent -= MIN(sent, earlier);
	for (const struct iovec *parts = &vector[1]; sent && parts < vector + count; parts += 3) {
		const size_t size = parts[0].iov_len + parts[1].iov_len + parts[2].iov_len;

		if (sent < size)
			keep_rest(iwarp, parts, sent);
		sent -= MIN(sent, size);
		taken += (int64_t)parts[1].iov_len;
	}
	return taken ?: SOFT_NO_ROOM;
}

/* A tagged frame says neither how long its message is, nor what follows it. */
static void announce_write(struct iwarp_link *iwarp, const struct soft_frame *frame)
{
	if (frame->flags & SOFT_IMMEDIATE_FOLLOWS)
		append_note(iwarp, 0, IWARP_IMMEDIATE_FOLLOWS);
	if (frame->length > MIN(frame->size, IWARP_MAX_PAYLOAD))
		append_note(iwarp, frame->key, frame->address + frame->length);
	iwarp->write_is_announced = true;
}

static int64_t take(struct iwarp_link *iwarp, const struct soft_frame *frame, const void *payload)
{
	if (iwarp_buffered(&iwarp->output) > GATHER_LIMIT) {
		soft_note_bloat(iwarp->link.qp);
		send_output(iwarp);
		if (iwarp_buffered(&iwarp->output) > GATHER_LIMIT)
			return SOFT_NO_ROOM;
	}
	/* Ahead of the frame, which may have to wait at the peer. */
	iwarp_acknowledge(iwarp);
	if (frame->kind == SOFT_WRITE && iwarp->link.peer_is_ours && !iwarp->write_is_announced)
		announce_write(iwarp, frame);
	if (frame->size <= MAX_GATHERED)
		return gather(iwarp, frame, payload);
	soft_note_bloat(iwarp->link.qp);
	return iwarp->uses_crc ? gather(iwarp, frame, payload)
			       : send_directly(iwarp, *frame, payload);
}

int64_t iwarp_transmit(struct soft_link *link, struct soft_frame *frame, const void *payload,
		       DAPL_UNUSED uint32_t key)
{
	struct iwarp_link *const iwarp = iwarp_link_of(link);
	const enum ddp_queue queue = iwarp_queue_of(frame->kind);

	if (queue != DDP_QUEUES)
		frame->tag = iwarp->messages_sent[queue] + 1;

	const int64_t taken = take(iwarp, frame, payload);

	iwarp->refused = taken < 0;
	if (iwarp->refused && iwarp->armed)
		iwarp_update_watch(iwarp);
	if (taken == frame->size && (frame->flags & SOFT_LAST)) {
		if (queue != DDP_QUEUES)
			iwarp->messages_sent[queue]++;
		iwarp->write_is_announced &= frame->kind != SOFT_WRITE;
	}
	return taken;
}
