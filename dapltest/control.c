/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Both ends of the control connection.
 *
 * An old server hangs up once it has answered. Ours keeps the connection, to notice a client that
 * goes away and to tell an extended one how the test went at this end.
 */
#include "dapltest/control.h"

#include <stdio.h>
#include <unistd.h>

#include "dapltest/clock.h"
#include "dapltest/report.h"

#define CONNECT_ATTEMPTS 8
#define RETRY_DELAY_NS NS_PER_S

enum message {
	CLIENT_INFO,
	COMMAND,
	SERVER_INFO,
	VERDICT,
	MESSAGES
};

static uint8_t *message_bytes(const struct control *control, enum message message)
{
	return control->messages.bytes + (size_t)message * WIRE_CONTROL_SIZE;
}

static struct transfer message_transfer(const struct control *control, enum message message)
{
	return transfer_message(&control->messages, (size_t)message * WIRE_CONTROL_SIZE,
				WIRE_CONTROL_SIZE);
}

static bool send_message(struct control *control, enum message message)
{
	struct transfer transfer = message_transfer(control, message);

	return link_send_last(&control->link, &transfer);
}

/* Prepares to receive @first and the message after it. */
static bool open_link(struct control *control, enum message first)
{
	struct transfer receives[2];

	if (!control->messages.lmr && !buffer_open(&control->messages, &control->session,
						   (size_t)MESSAGES * WIRE_CONTROL_SIZE))
		return false;
	receives[0] = message_transfer(control, first);
	receives[1] = message_transfer(control, first + 1);
	return link_open(&control->link, &control->session, 2, 2) &&
	       link_post_receive(&control->link, &receives[0]) &&
	       link_post_receive(&control->link, &receives[1]);
}

static void release(struct control *control)
{
	link_close(&control->link);
	buffer_close(&control->messages);
	session_close(&control->session);
}

/* A server that is busy rejects the connection. */
static bool connect_patiently(struct control *control, const struct command *command)
{
	struct session *session = &control->session;

	for (int attempt = 1; open_link(control, SERVER_INFO); attempt++) {
		if (link_connect(&control->link, command->port, command->qos, NULL))
			return true;
		if (control->link.ending != DAT_CONNECTION_EVENT_PEER_REJECTED ||
		    attempt == CONNECT_ATTEMPTS)
			break;

		link_close(&control->link);
		session->failed = false;
		for (uint64_t ns = 0; ns < RETRY_DELAY_NS; ns += WAIT_SLICE_NS) {
			if (!session_running(session))
				return false;
			usleep(WAIT_SLICE_NS / NS_PER_US);
		}
	}
	return false;
}

static bool receive_server_info(struct control *control, enum message message,
				struct server_info *info)
{
	char reason[REASON_SIZE];

	return link_receive(&control->link, WIRE_CONTROL_SIZE) &&
	       (wire_decode_server_info(message_bytes(control, message), info, reason) ||
		link_fail(&control->link, "%s", reason));
}

bool control_begin(struct control *control, const struct destination *server)
{
	struct session *session = &control->session;

	session->server_address = server->address;
	snprintf(session->peer_name, sizeof(session->peer_name), "%s", server->name);
	return session_open(session, server->adapter, server->timeout_ns);
}

bool control_request(struct control *control, const struct command *command)
{
	struct session *session = &control->session;
	struct server_info info = { 0 };

	if (!connect_patiently(control, command))
		return false;

	control->link.step = "asking for the test";
	wire_encode_request(command, message_bytes(control, CLIENT_INFO),
			    message_bytes(control, COMMAND));
	if (!send_message(control, CLIENT_INFO) || !send_message(control, COMMAND) ||
	    !receive_server_info(control, SERVER_INFO, &info))
		return false;
	if (*info.failure)
		return link_fail(&control->link, "refused: %s", info.failure);

	debug("the server is %s, and its first port is %u",
	      info.dialect.extended ? "extended" : "plain version 6", info.first_port);
	session->peer = info.dialect;
	session->first_port = info.first_port;
	control->answered = true;
	return true;
}

bool control_end(struct control *control)
{
	struct session *session = &control->session;
	bool has_verdict = control->answered && session->peer.extended;
	struct server_info verdict = { 0 };
	char failure[REASON_SIZE];
	bool passed;

	control->link.step = "awaiting the verdict";
	if (has_verdict && !session->failed)
		receive_server_info(control, VERDICT, &verdict);
	passed = !session->failed;
	snprintf(failure, sizeof(failure), "%s", session->failure);

	/* If the server dropped the connections, it may have said why. */
	if (has_verdict && !passed && session->peer_lost) {
		session->failed = false;
		control->link.timeout_ns = GRACE_NS;
		receive_server_info(control, VERDICT, &verdict);
	}
	release(control);

	if (!*verdict.failure)
		return passed || test_error("server %s: %s", session->peer_name, failure);
	return test_error("server %s: %s%sthe server reports: %s", session->peer_name, failure,
			  passed ? "" : "; ", verdict.failure);
}

bool control_accept(struct control *control, DAT_CR_HANDLE request, struct command *command)
{
	struct session *session = &control->session;
	struct link *link = &control->link;
	char reason[REASON_SIZE];

	if (session->failed || !open_link(control, CLIENT_INFO)) {
		dat_cr_reject(request, 0, NULL);
		return false;
	}
	if (!link_accept(link, request, false))
		return false;

	link->step = "reading the command";
	for (int message = CLIENT_INFO; message <= COMMAND; message++)
		if (!link_receive(link, WIRE_CONTROL_SIZE))
			return false;
	return wire_decode_request(message_bytes(control, CLIENT_INFO),
				   message_bytes(control, COMMAND), &session->peer, command,
				   reason) ||
	       link_fail(link, "%s", reason);
}

bool control_answer(struct control *control)
{
	control->link.step = "answering";
	wire_encode_server_info(control->session.first_port, "",
				message_bytes(control, SERVER_INFO));
	return send_message(control, SERVER_INFO);
}

void control_close(struct control *control)
{
	struct session *session = &control->session;
	struct link *link = &control->link;

	/* Before the answer, this is a refusal. An old client only sees the connection close. */
	if (session->peer.extended) {
		struct transfer verdict = message_transfer(control, VERDICT);

		wire_encode_server_info(0, session->failed ? session->failure : "",
					message_bytes(control, VERDICT));
		link->step = "giving the verdict";
		link_post(link, &verdict, DAT_COMPLETION_DEFAULT_FLAG);
	}
	if (link->connected && (session->peer.extended || !session->failed))
		link_ended(link, now_ns() + GRACE_NS);
	release(control);
}
