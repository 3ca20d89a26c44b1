/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A socket-CM peer made of a TCP socket and a bare QP. It shares no definition with the provider,
 * so that a mistake there cannot hide here.
 */
#ifndef TEST_WIRE_SOCKET_PEER_H
#define TEST_WIRE_SOCKET_PEER_H

#include "test/wire/port.h"

#define OLD_HEADER_SIZE 150
#define PORT_OFFSET 1000

#define RTU_BYTES "\x00\x09\x00\x05"
#define DISCONNECT_BYTES "\x00\x00\xde\xad"

/* Sockets are closed when the test ends. */
int dial(DAT_CONN_QUAL qualifier);
int listen_for(DAT_CONN_QUAL qualifier);
int answer(int listener);
void hang_up(int socket);
void hang_up_with_reset(int socket);

void send_bytes(int socket, const void *bytes, size_t size);
void send_message(int socket, const struct message *message);
/* Each piece in a segment of its own. */
void send_in_pieces(int socket, const void *bytes, size_t size);
/* What one read gives. It is empty at the end of file. */
struct message receive(int socket);
/* Exactly these bytes, in one piece as the original needs them, and no more. */
void expect_bytes(int socket, const void *bytes, size_t size);
void expect_silence(int socket);
/* With no byte before it. */
void expect_eof(int socket);
/* The provider may first say that it rejects or disconnects. */
void expect_dropped(int socket);

/* From this peer, for a fresh QP, with version 9, a read depth of 4 and the port's MTU. */
struct message compose(int socket, enum op op, const char *data);
/* What the provider must send, but for its QP number, which only it knows. */
struct message predict(int socket, enum op op, const char *data);
/* A REQ or REP, whose QP number exchange_data() will use. */
struct message receive_message(int socket);
void expect_message(int socket, struct message expected);
/* Between the QPs of the latest composed and received messages, which must have this MTU. */
void exchange_data(const struct side *side, enum ibv_mtu mtu);

/* The steps of a handshake with `server` as the passive side. */
int send_request(const char *data);
DAT_CR_HANDLE expect_request(const char *data);
void accept_with_reply(int socket, DAT_CR_HANDLE cr);
void send_rtu(int socket);
int connect_to_server(void);

/* And with `client` as the active side. */
int receive_request(const char *data);
DAT_CONNECTION_EVENT_DATA expect_rtu(int socket);
int connect_from_client(void);

#endif
