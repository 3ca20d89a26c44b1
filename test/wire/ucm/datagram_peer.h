/* SPDX-License-Identifier: BSD-2-Clause */
/* A UCM peer made of two bare QPs. It writes what OFED DAPL would, and answers nothing unasked. */
#ifndef TEST_WIRE_DATAGRAM_PEER_H
#define TEST_WIRE_DATAGRAM_PEER_H

#include "test/wire/port.h"

#define ADDRESS_SIZE 28
#define AT_DESTINATION_QP_TYPE (AT_DESTINATION + AT_QP_TYPE - AT_SOURCE)
#define SERVICE 0x1234
/* More than 16 bits, as in a large job. */
#define PEER_ID 0x30507

/* One end of a connection, as messages describe it. */
struct end {
	uint32_t cm_qpn, port, id, data_qpn;
};

/* The current connection. An id or QP number is 0 until its end has stated it. */
extern struct end peer, provider;
extern uint8_t gid_index;
/* The provider's own datagram QP. */
extern struct ibv_qp *manager_qp;

/* mailbox.c */

/*
 * Opens `client`, `server` and the peer, for a test that is bare. Unless the settings, which are
 * "NAME=VALUE ...", say otherwise, the provider repeats nothing while a test lasts.
 */
void open_with(const char *settings);
#define UCM_TEST(name, settings) \
	static void name##_body(void); \
	TEST(name, .bare = true) \
	{ \
		open_with(settings); \
		name##_body(); \
	} \
	static void name##_body(void)

/* The peer's IA address. */
DAT_SOCK_ADDR *peer_address(void);
void send_message(struct message message);
struct message receive(void);

/* handshake.c */

/* From the peer, and from the provider, on the current connection. */
struct message compose(enum op op, const char *data);
struct message predict(enum op op, const char *data);
struct message with_byte(struct message message, enum offset at, uint8_t value);
struct message with_size_field(struct message message, unsigned int size);
/* As sent for the nth time more. The provider's repeated request also asks for WAIT. */
struct message repeated(struct message message, uint8_t n);
struct message predict_repeated_request(uint8_t n);
/* What a manager answers if nobody listens, from OFED DAPL, which echoes the address's QP type. */
struct message no_listener_reject(const struct message *request);

void expect_message_at(struct place place, struct message expected);
/* The provider has dealt with all that was sent, and has nothing more to say. */
void expect_silence_at(struct place place);
#define expect_message(...) expect_message_at(HERE, __VA_ARGS__)
#define expect_silence() expect_silence_at(HERE)
void exchange_data(const struct side *side, enum ibv_mtu mtu);

/* The steps of a handshake with `server` as the passive side. */
void begin_as_active(void);
DAT_CR_HANDLE expect_request(const char *data);
DAT_CR_HANDLE send_request(const char *data);
/* Learns the provider's id, and its QP number, from its answer. */
struct message receive_answer(void);
void accept_with_reply(DAT_CR_HANDLE cr);
void send_rtu(void);
void connect_to_server(void);

/* And with `client` as the active side. */
DAT_RETURN try_connect_to(const void *address, DAT_CONN_QUAL qualifier, const char *data);
struct message receive_request(const char *data);
DAT_CONNECTION_EVENT_DATA expect_rtu(enum ibv_mtu mtu);
void connect_from_client(void);

#endif
