/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The MPA request and reply (RFC 5044, with the enhanced set-up of RFC 6581). Both links start with
 * them; on a Unix socket the request also carries the segment's descriptor.
 */
#ifndef SOFT_MPA_H
#define SOFT_MPA_H

#include "dapl/manager.h"
#include "dapl/rdma_cm.h"
#include "soft/iwarp/iwarp.h"

/* Linux's siw takes 251 bytes. */
enum {
	MPA_CONSUMER_DATA = 248,
	MPA_REJECT_DATA = MPA_CONSUMER_DATA - DAPL_REJECT_HEADER_SIZE
};
enum {
	MPA_MAX_DATA = 512
};

enum mpa_flag {
	MPA_MARKERS = 0x80,
	MPA_CRC = 0x40,
	MPA_REJECT = 0x20,
	MPA_ENHANCED = 0x10
};

struct mpa_header {
	char key[16];
	uint8_t flags;
	uint8_t revision;
	__be16 size;
};

struct mpa_message {
	struct mpa_header header;
	uint8_t data[MPA_MAX_DATA];
};

/* What a message says. */
struct mpa_offer {
	uint8_t flags;
	uint8_t revision;
	bool peer_to_peer;
	bool ready_by_write; /* otherwise by an empty read */
	struct iwarp_terms terms;
	struct dapl_private_data data; /* points into the message */
};

/* The size of the whole message, or 0 if the header is not that of a request or reply. */
size_t mpa_size(const struct mpa_header *header, bool is_reply);
/* False if it is malformed. */
bool mpa_parse(const struct mpa_message *message, struct mpa_offer *offer);

/* Both return the message's size. */
size_t mpa_request(struct mpa_message *message, struct dapl_private_data data);
size_t mpa_reply(struct mpa_message *message, const struct mpa_offer *request, bool rejects,
		 struct dapl_private_data data);

#endif
