/* SPDX-License-Identifier: BSD-2-Clause */
/* Stands for Open MPI's udapl plugin: the one user of the DAT library, and it never cleans up. */
#include "plugin.h"

#include "test/conformance/fixture/fixture.h"

const uint8_t *plugin_start(char *ia)
{
	ia_name = ia;
	open_sides();

	const struct side unanswered = with_new_ep(&client);
	const struct region near = new_region(&client, 4 * MIB), far = new_region(&server, 4 * MIB);
	const DAT_RMR_TRIPLET remote = remote_part(&far, 0, far.size);
	DAT_LMR_TRIPLET local = local_part(&near, 0, near.size);

	connect_sides(&client, &server);
	exchange(&client, &server);
	fill_pattern(near.bytes, near.size, 1);
	assert_error(dat_ia_close(client.ia, DAT_CLOSE_GRACEFUL_FLAG), DAT_INVALID_STATE);
	assert_ok(try_connect(&unanswered, server.qualifier, PLUGIN_TIMEOUT_US, 0, NULL));
	assert_ok(try_post_iov(&client, DAT_DTO_RDMA_WRITE, 1, &local, &remote, 1, 0));
	return &far.bytes[far.size - 1];
}
