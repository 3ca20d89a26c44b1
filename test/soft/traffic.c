/* SPDX-License-Identifier: BSD-2-Clause */
/* Every kind of frame, on one TCP connection. capture.host.sh counts on these sizes. */
#include "twins.h"

static void transfer(int operation, size_t length)
{
	const bool is_received =
		operation == DAT_DTO_SEND || operation == DAT_IB_DTO_RDMA_WRITE_IMMED;

	if (is_received)
		post(&server, DAT_DTO_RECEIVE, 0, length);
	post(&client, operation, 0, length);
	expect_done(&client, operation, 0, length);
	if (is_received)
		expect_status(server.recv_evd, 0, DAT_DTO_SUCCESS);
}

TEST(every_kind_of_frame, OVER_TCP)
{
	static const int operations[] = { DAT_DTO_SEND, DAT_DTO_RDMA_WRITE, DAT_DTO_RDMA_READ,
					  DAT_IB_DTO_RDMA_WRITE_IMMED };
	static const size_t lengths[] = { 1, 30, 4099, 130000 };

	fill_pattern(client.memory.bytes, client.memory.size, 1);
	connect_sides(&client, &server);
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		for (size_t j = 0; j < ARRAY_SIZE(lengths); j++)
			transfer(operations[i], lengths[j]);
	transfer(DAT_IB_DTO_FETCH_ADD, 8);
	transfer(DAT_IB_DTO_CMP_SWAP, 8);

	post(&client, DAT_DTO_RDMA_READ, SLOTS - 1, SLOT_SIZE + 1);
	expect_status(client.request_evd, SLOTS - 1, DAT_DTO_ERR_REMOTE_ACCESS);
	expect_ended(&client);
	expect_ended(&server);
}
