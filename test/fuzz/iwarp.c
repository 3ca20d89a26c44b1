/* SPDX-License-Identifier: BSD-2-Clause */
/* A stream of iWARP frames, through the real receive path. What we send back is always framed. */
#include "soft/iwarp/iwarp.h"

#include "consumer.h"

enum option {
	OURS = 1,
	CRC = 2,
	SMALL_SOCKET = 4,
	ONE_READ = 8,
	NO_READS = 16
};

enum link_step {
	SEND_BYTES, /* a size in a byte, and that many */
	SEND_ZEROS, /* a size in two bytes */
	SEND_FRAME, /* the start of one, as for SEND_BYTES; the rest is zeros and the right CRC */
	READ_ALL,
	STOP_READING
};

static bool uses_crc;
static uint8_t frame_bytes[IWARP_MAX_FRAME], output[2 * IWARP_MAX_FRAME];
static size_t output_size;

struct soft_link *link_create(uint8_t options)
{
	const struct iwarp_terms terms = { .uses_crc = options & CRC,
					   .peer_is_ours = options & OURS,
					   .max_reads = options & NO_READS   ? 0
							: options & ONE_READ ? 1
									     : SOFT_MAX_READS };
	const int fd = dapl_socket_open(AF_UNIX), room = options & SMALL_SOCKET ? 1 : 1 << 17;
	struct soft_link *link;

	setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &room, sizeof(room));
	uses_crc = terms.uses_crc;
	output_size = 0;
	CHECK(!iwarp_link_create(fd, &terms, &link));
	return link;
}

static uint32_t total_size(const uint8_t *frame)
{
	const uint32_t size = IWARP_LENGTH_SIZE + (uint32_t)(frame[0] << 8 | frame[1]);

	return size + iwarp_trailer_size(size);
}

static uint32_t crc_for(const uint8_t *frame)
{
	return htole32(iwarp_crc32c(0, frame, total_size(frame) - IWARP_CRC_SIZE));
}

/* False if it is malformed. Otherwise it must mean the same after being encoded again. */
static bool check_header(const uint8_t *bytes)
{
	struct iwarp_header header, again;
	struct soft_frame frame, same;

	memcpy(&header, bytes, sizeof(header));
	if (!iwarp_header_size(header.rdmap) ||
	    be16toh(header.length) + IWARP_LENGTH_SIZE < iwarp_header_size(header.rdmap) ||
	    !iwarp_decode(&header, &frame))
		return false;
	CHECK(iwarp_encode(&frame, &again) == iwarp_header_size(header.rdmap));
	CHECK(again.length == header.length && iwarp_decode(&again, &same));
	CHECK(same.kind == frame.kind && same.flags == frame.flags && same.key == frame.key &&
	      same.address == frame.address && same.tag == frame.tag &&
	      same.operands[0] == frame.operands[0] && same.operands[1] == frame.operands[1]);
	return true;
}

static void send_frame(struct input start)
{
	input_copy(&start, frame_bytes, UINT8_MAX);
	check_header(frame_bytes);

	const uint32_t total = total_size(frame_bytes), crc = uses_crc ? crc_for(frame_bytes) : 0;

	memcpy(frame_bytes + total - IWARP_CRC_SIZE, &crc, sizeof(crc));
	peer_send((struct input){ frame_bytes, total });
	memset(frame_bytes, 0, MAX(total, UINT8_MAX));
}

static void check_output(void)
{
	const uint8_t *frame = output;

	for (uint32_t total; output_size >= IWARP_LENGTH_SIZE && output_size >= total_size(frame);
	     frame += total, output_size -= total) {
		const uint32_t crc = uses_crc ? crc_for(frame) : 0;

		total = total_size(frame);
		CHECK((frame[3] & RDMAP_OPCODE_MASK) == RDMAP_TERMINATE || check_header(frame));
		CHECK(memcmp(frame + total - IWARP_CRC_SIZE, &crc, sizeof(crc)) == 0);
	}
	memmove(output, frame, output_size);
}

void link_finish(void)
{
	ssize_t count;

	while ((count = recv(peer_fd, output + output_size, UINT16_MAX - 256, 0)) > 0) {
		output_size += (size_t)count;
		check_output();
	}
}

void link_step(unsigned int step, struct input *input)
{
	if (step == SEND_BYTES)
		peer_send(input_take(input, input_number(input, 1)));
	else if (step == SEND_ZEROS)
		peer_send((struct input){ frame_bytes, input_number(input, 2) });
	else if (step == SEND_FRAME)
		send_frame(input_take(input, input_number(input, 1)));
	else if (step == READ_ALL)
		link_finish();
	else
		shutdown(peer_fd, SHUT_RD);
}

void link_add_frame(struct seed *seed, struct soft_frame frame)
{
	struct iwarp_header header = {};
	const uint32_t size = iwarp_encode(&frame, &header);

	SEED_ADD(seed, FIRST_LINK_STEP + SEND_FRAME, (uint8_t)size);
	seed_add(seed, &header, size);
	SEED_ADD(seed, FIRST_LINK_STEP + READ_ALL);
}

void link_add_acknowledgement(struct seed *seed, uint32_t count)
{
	link_add_frame(seed, (struct soft_frame){ .kind = SOFT_WRITE,
						  .flags = SOFT_LAST,
						  .address = IWARP_EXECUTED + count });
}

/* What we say about a bad write is what a peer might say about one of ours. */
static void save_terminate(void)
{
	struct seed seed = { .bytes = { OURS }, .size = 1 }, bad = seed;

	link_add_frame(&bad, (struct soft_frame){ .kind = SOFT_WRITE, .size = 8, .key = 1 });
	seed_save(&bad);
	CHECK((output[3] & RDMAP_OPCODE_MASK) == RDMAP_TERMINATE);
	seed_add_post(&seed, WRITE, 8, 0);
	SEED_ADD(&seed, FIRST_LINK_STEP + SEND_BYTES, (uint8_t)total_size(output));
	seed_add(&seed, output, total_size(output));
	seed_save(&seed);
	CHECK(outcome.ended);
}

void fuzz_prepare(void)
{
	device_start();
	arena_create();
	save_link_seeds(OURS);
	save_link_seeds(OURS | CRC);
	save_terminate();
}
