/* SPDX-License-Identifier: BSD-2-Clause */
/* The handshake of datagram endpoints: it names queue pairs of type 4, and has no disconnect. */
#include "datagram_peer.h"

static struct message for_datagrams(struct message message)
{
	return with_byte(with_byte(message, AT_QP_TYPE, IBV_QPT_UD), AT_DESTINATION_QP_TYPE,
			 IBV_QPT_UD);
}

static void expect_destination(const struct side *side)
{
	const DAT_EVENT event =
		expect_event(side->connect_evd, DAT_IB_UD_CONNECTION_EVENT_ESTABLISHED);
	DAT_IB_EXTENSION_EVENT_DATA extension;

	memcpy(&extension, event.event_extension_data, sizeof(extension));
	assert_int_equal(extension.remote_ah.qpn, peer.data_qpn);
	assert_memory_equal(&extension.remote_ah.ia_addr, peer_address(), ADDRESS_SIZE);
	assert_ok(dat_ib_ud_cm_free(side->ep, extension.context));
}

static void expect_answer(enum op op, const char *data)
{
	const struct message answer = receive_answer();

	if (op == REQ)
		provider.port = provider.id;

	const struct message expected = for_datagrams(predict(op, data));

	assert_int_equal(answer.size, expected.size);
	assert_memory_equal(answer.bytes, expected.bytes, expected.size);
}

UCM_TEST(the_active_side_confirms_each_reply_and_never_disconnects, "")
{
	use_datagram_ep(&client);
	assert_ok(try_connect_to(peer_address(), SERVICE, "abc"));
	peer = (struct end){ .cm_qpn = peer.cm_qpn, .port = SERVICE };
	expect_answer(REQ, "abc");
	send_message(for_datagrams(compose(REP, "")));
	expect_message(for_datagrams(predict(RTU, "")));
	expect_destination(&client);
	assert_ok(dat_ep_free(client.ep));
	send_message(repeated(for_datagrams(compose(REP, "")), 1));
	expect_message(for_datagrams(predict(RTU, "")));
	expect_silence();
	expect_no_event(client.connect_evd);
}

UCM_TEST(the_passive_side_is_done_when_confirmed, "")
{
	use_datagram_ep(&server);
	begin_as_active();
	send_message(for_datagrams(compose(REQ, "")));

	const DAT_EVENT event = expect_event(server.cr_evd, DAT_IB_UD_CONNECTION_REQUEST_EVENT);

	assert_ok(dat_cr_accept(event.event_data.cr_arrival_event_data.cr_handle, server.ep, 5,
				"reply"));
	expect_answer(REP, "reply");
	send_message(for_datagrams(compose(RTU, "")));
	expect_destination(&server);
	assert_ok(dat_ep_free(server.ep));
	expect_silence();
}
