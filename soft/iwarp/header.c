/* SPDX-License-Identifier: BSD-2-Clause */
/* Translates between the engine's frames and iWARP headers. */
#include "soft/iwarp/iwarp.h"

enum ddp_queue iwarp_queue_of(uint8_t kind)
{
	static const uint8_t queues[SOFT_KINDS] = {
		[SOFT_SEND] = DDP_SENDS,
		[SOFT_IMMEDIATE] = DDP_SENDS,
		[SOFT_READ] = DDP_QUESTIONS,
		[SOFT_FETCH_ADD] = DDP_QUESTIONS,
		[SOFT_COMPARE_SWAP] = DDP_QUESTIONS,
		[SOFT_ATOMIC_DATA] = DDP_ATOMIC_RESPONSES,
		[SOFT_WRITE] = DDP_QUEUES,
		[SOFT_READ_DATA] = DDP_QUEUES,
	};

	return queues[kind];
}

static struct rdmap_atomic encode_atomic(const struct soft_frame *frame)
{
	const bool swaps = frame->kind == SOFT_COMPARE_SWAP;

	/* An add's mask marks where carries stop; a swap's masks mark the bits that count. */
	return (struct rdmap_atomic){
		.operation = htobe32(swaps ? RDMAP_COMPARE_SWAP : RDMAP_FETCH_ADD),
		.identifier = htobe32(frame->tag),
		.key = htobe32(frame->key),
		.address = htobe64(frame->address),
		.add_or_swap = htobe64(frame->operands[swaps]),
		.add_or_swap_mask = swaps ? UINT64_MAX : 0,
		.compare = swaps ? htobe64(frame->operands[0]) : 0,
		.compare_mask = UINT64_MAX,
	};
}

static enum rdmap_opcode encode_body(const struct soft_frame *frame, struct iwarp_header *header)
{
	const bool solicited = frame->flags & SOFT_SOLICITED;

	switch (frame->kind) {
	case SOFT_SEND:
		header->untagged.offset = htobe32((uint32_t)frame->address);
		if (!(frame->flags & SOFT_INVALIDATES))
			return solicited ? RDMAP_SEND_SOLICITED : RDMAP_SEND;
		header->untagged.key = htobe32(frame->key);
		return solicited ? RDMAP_SEND_SOLICITED_INVALIDATE : RDMAP_SEND_INVALIDATE;
	case SOFT_WRITE:
	case SOFT_READ_DATA:
		header->tagged =
			(struct ddp_tagged){ htobe32(frame->key), htobe64(frame->address) };
		return frame->kind == SOFT_WRITE ? RDMAP_WRITE : RDMAP_READ_RESPONSE;
	case SOFT_READ:
		header->read =
			(struct rdmap_read){ .sink_key = htobe32((uint32_t)frame->operands[1]),
					     .sink_address = htobe64(frame->operands[0]),
					     .length = htobe32(frame->length),
					     .key = htobe32(frame->key),
					     .address = htobe64(frame->address) };
		return RDMAP_READ_REQUEST;
	case SOFT_IMMEDIATE:
		header->immediate = (struct rdmap_immediate){ htobe32((uint32_t)frame->operands[0]),
							      htobe32(frame->length) };
		return solicited ? RDMAP_IMMEDIATE_SOLICITED : RDMAP_IMMEDIATE;
	case SOFT_ATOMIC_DATA:
		header->atomic_response =
			(struct rdmap_atomic_response){ htobe32(frame->key),
							htobe64(frame->operands[0]) };
		return RDMAP_ATOMIC_RESPONSE;
	default:
		header->atomic = encode_atomic(frame);
		return RDMAP_ATOMIC_REQUEST;
	}
}

uint32_t iwarp_encode(const struct soft_frame *frame, struct iwarp_header *header)
{
	const enum ddp_queue queue = iwarp_queue_of(frame->kind);

	header->untagged =
		(struct ddp_untagged){ .queue = htobe32(queue), .message = htobe32(frame->tag) };
	header->ddp = DDP_VERSION | (queue == DDP_QUEUES ? DDP_TAGGED : 0) |
		      (frame->flags & SOFT_LAST ? DDP_LAST : 0);
	header->rdmap = (uint8_t)(RDMAP_VERSION | encode_body(frame, header));

	const uint32_t size = iwarp_header_size(header->rdmap);

	header->length = htobe16((uint16_t)(size - IWARP_LENGTH_SIZE + frame->size));
	return size;
}

/* DAT has no masked atomics. */
static bool decode_atomic(const struct rdmap_atomic *atomic, struct soft_frame *frame)
{
	const uint32_t operation = be32toh(atomic->operation) & 0xf;

	frame->key = be32toh(atomic->key);
	frame->address = be64toh(atomic->address);
	frame->length = be32toh(atomic->identifier);
	if (operation == RDMAP_FETCH_ADD) {
		frame->kind = SOFT_FETCH_ADD;
		frame->operands[0] = be64toh(atomic->add_or_swap);
		return !atomic->add_or_swap_mask;
	}
	frame->kind = SOFT_COMPARE_SWAP;
	frame->operands[0] = be64toh(atomic->compare);
	frame->operands[1] = be64toh(atomic->add_or_swap);
	return operation == RDMAP_COMPARE_SWAP &&
	       (atomic->add_or_swap_mask & atomic->compare_mask) == UINT64_MAX;
}

static bool decode_body(const struct iwarp_header *header, struct soft_frame *frame)
{
	const uint8_t opcode = header->rdmap & RDMAP_OPCODE_MASK;

	if (opcode == RDMAP_SEND_SOLICITED || opcode == RDMAP_SEND_SOLICITED_INVALIDATE ||
	    opcode == RDMAP_IMMEDIATE_SOLICITED)
		frame->flags |= SOFT_SOLICITED;
	switch (opcode) {
	case RDMAP_SEND_INVALIDATE:
	case RDMAP_SEND_SOLICITED_INVALIDATE:
		frame->flags |= SOFT_INVALIDATES;
		frame->key = be32toh(header->untagged.key);
		__attribute__((fallthrough));
	case RDMAP_SEND:
	case RDMAP_SEND_SOLICITED:
		frame->kind = SOFT_SEND;
		frame->address = be32toh(header->untagged.offset);
		return true;
	case RDMAP_WRITE:
	case RDMAP_READ_RESPONSE:
		frame->kind = opcode == RDMAP_WRITE ? SOFT_WRITE : SOFT_READ_DATA;
		frame->key = be32toh(header->tagged.key);
		frame->address = be64toh(header->tagged.address);
		return true;
	case RDMAP_READ_REQUEST:
		frame->kind = SOFT_READ;
		frame->key = be32toh(header->read.key);
		frame->address = be64toh(header->read.address);
		frame->length = be32toh(header->read.length);
		frame->operands[0] = be64toh(header->read.sink_address);
		frame->operands[1] = be32toh(header->read.sink_key);
		return true;
	case RDMAP_IMMEDIATE:
	case RDMAP_IMMEDIATE_SOLICITED:
		frame->kind = SOFT_IMMEDIATE;
		frame->operands[0] = be32toh(header->immediate.value);
		frame->length = be32toh(header->immediate.write_length);
		return true;
	case RDMAP_ATOMIC_RESPONSE:
		frame->kind = SOFT_ATOMIC_DATA;
		frame->operands[0] = be64toh(header->atomic_response.original);
		return true;
	case RDMAP_ATOMIC_REQUEST:
		return decode_atomic(&header->atomic, frame);
	default:
		return false;
	}
}

bool iwarp_decode(const struct iwarp_header *header, struct soft_frame *frame)
{
	*frame = (struct soft_frame){
		.flags = header->ddp & DDP_LAST ? SOFT_LAST : 0,
		.size = be16toh(header->length) + IWARP_LENGTH_SIZE -
			iwarp_header_size(header->rdmap),
	};
	if (!decode_body(header, frame))
		return false;

	const enum ddp_queue queue = iwarp_queue_of(frame->kind);

	if (queue == DDP_QUEUES)
		return header->ddp & DDP_TAGGED;
	frame->tag = be32toh(header->untagged.message);
	return !(header->ddp & DDP_TAGGED) && be32toh(header->untagged.queue) == queue &&
	       (frame->kind == SOFT_SEND ||
		(!frame->size && !header->untagged.offset && (header->ddp & DDP_LAST)));
}
