/* SPDX-License-Identifier: BSD-2-Clause */
/* A connection: an endpoint and its event dispatchers, on which every wait has a deadline. */
#ifndef DAPLTEST_LINK_H
#define DAPLTEST_LINK_H

#include "common/macros.h"
#include "dapltest/buffer.h"
#include "dapltest/clock.h"
#include "dapltest/session.h"

/* A blocked thread looks this often for an interrupt, a failed sibling or a lost peer. */
#define WAIT_SLICE_NS (100 * NS_PER_MS)
/* How long to wait for what is only a courtesy, such as the peer's disconnect. */
#define GRACE_NS (2 * NS_PER_S)

struct link {
	struct session *session;
	DAT_EP_HANDLE ep;
	DAT_EVD_HANDLE receive_evd;
	DAT_EVD_HANDLE request_evd;
	DAT_EVD_HANDLE connection_evd;
	bool borrows_evds;

	/* Posts are numbered from 1, and the number is the cookie. */
	uint64_t requests_posted;
	uint64_t requests_done;
	uint64_t receives_posted;
	uint64_t receives_done;

	bool poll;
	uint64_t patience_ns; /* how long polling goes on before it yields the CPU */
	uint64_t timeout_ns;
	bool connected;
	DAT_EVENT_NUMBER ending; /* the event that ended the connection, or 0 */

	/* These say where a failure happened. */
	char label[40];
	uint32_t iteration; /* from 1; 0 outside the loop */
	const char *step;
};

/* A post, prepared once to be made many times. */
struct transfer {
	enum transfer_type type;
	uint32_t length;
	DAT_COUNT segments;
	DAT_LMR_TRIPLET local[MAX_SEGMENTS];
	DAT_RMR_TRIPLET remote;
};

/* A send, or a receive, of contiguous bytes. */
struct transfer transfer_message(const struct buffer *buffer, size_t offset, uint32_t length);
/* Segments that start @stride bytes apart. */
struct transfer transfer_operation(const struct buffer *buffer, size_t offset,
				   const struct operation *operation, size_t stride);
void transfer_aim(struct transfer *transfer, struct descriptor target);

/* Making and ending connections: link.c */

bool link_open(struct link *link, struct session *session, uint32_t requests, uint32_t receives);
/* For a connection that carries nothing. It must be closed before @lender. */
bool link_open_idle(struct link *link, const struct link *lender);
void link_close(struct link *link);

/* @greeting is the private data, or null. A rejection sets the link's ending. */
bool link_connect(struct link *link, uint32_t port, uint32_t qos, const char *greeting);
/* Consumes the request. With @reserved it came to a service point that holds this endpoint. */
bool link_accept(struct link *link, DAT_CR_HANDLE request, bool reserved);
/* Whether the connection has ended, waiting until @deadline_ns for that. */
bool link_ended(struct link *link, uint64_t deadline_ns);
/* Prints what carries the link's bytes, if the provider says. */
void link_report_medium(const struct link *link);

PRINTF_LIKE(2) __attribute__((cold)) bool link_fail(struct link *link, const char *format, ...);
bool link_check(struct link *link, const char *call, DAT_RETURN status);
bool link_time_out(struct link *link);
/* Compares, and names the first wrong byte. @offset is that of @actual in the message. */
bool link_validate(struct link *link, const uint8_t *actual, const uint8_t *expected, size_t length,
		   size_t offset);

/* Moving data: link_data.c */

bool link_post(struct link *link, struct transfer *transfer, DAT_COMPLETION_FLAGS flags);
bool link_post_receive(struct link *link, struct transfer *transfer);
/* Each waits for the next completion, and checks its status, endpoint, order and length. */
bool link_reap(struct link *link, uint32_t length);
bool link_receive(struct link *link, uint32_t length);
/* Posts and reaps. */
bool link_transfer(struct link *link, struct transfer *transfer);
/*
 * For a message on which the peer may hang up. That can flush the send although it has arrived,
 * so a flush is no failure here.
 */
bool link_send_last(struct link *link, struct transfer *transfer);

/* Waits up to @ns. Returns DAT_QUEUE_EMPTY if no event came. */
DAT_RETURN evd_wait(DAT_EVD_HANDLE evd, uint64_t ns, DAT_EVENT *event);

#endif
