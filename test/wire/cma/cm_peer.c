/* SPDX-License-Identifier: BSD-2-Clause */
/* A plain librdmacm program as the peer of the CMA provider. */
#include "cm_peer.h"

struct rdma_cm_id *connection;
struct verbs_peer verbs;

static struct rdma_event_channel *channel;
static struct rdma_cm_id *listener;

static void destroy(struct rdma_cm_id **id)
{
	if (!*id)
		return;
	if ((*id)->qp) {
		rdma_destroy_qp(*id);
		release_verbs_peer(&verbs);
	}
	rdma_destroy_id(*id);
	*id = NULL;
}

static void close_channel(void)
{
	destroy(&connection);
	destroy(&listener);
	rdma_destroy_event_channel(channel);
	channel = NULL;
}

static void renew(struct rdma_cm_id **id)
{
	if (!channel)
		channel = rdma_create_event_channel();
	assert_non_null(channel);
	on_test_end(close_channel);
	destroy(id);
	assert_int_equal(rdma_create_id(channel, id, NULL, RDMA_PS_TCP), 0);
}

static void create_qp(void)
{
	struct ibv_qp_init_attr attr = prepare_verbs_peer(&verbs, connection->verbs);

	assert_int_equal(rdma_create_qp(connection, verbs.pd, &attr), 0);
	verbs.qp = connection->qp;
}

static struct sockaddr_in address_for(uint16_t port)
{
	struct sockaddr_in address = *(const struct sockaddr_in *)ia_attr.ia_address_ptr;

	address.sin_port = htons(port);
	return address;
}

struct cm_event expect_cm_event(enum rdma_cm_event_type type)
{
	enum rdma_cm_event_type actual;
	struct rdma_cm_event *event;
	struct cm_event copy;

	assert_true(becomes_readable(channel->fd, DEADLINE));
	assert_int_equal(rdma_get_cm_event(channel, &event), 0);
	actual = event->event;
	copy = (struct cm_event){ .id = event->id,
				  .status = event->status,
				  .param = event->param.conn };
	if (copy.param.private_data)
		memcpy(copy.data, copy.param.private_data, copy.param.private_data_len);
	rdma_ack_cm_event(event);
	assert_string_equal(rdma_event_str(actual), rdma_event_str(type));
	return copy;
}

void cm_connect(uint16_t port, struct rdma_conn_param param)
{
	const int timeout_ms = DEADLINE / MILLISECONDS;
	struct sockaddr_in source = address_for(0), target = address_for(port);

	renew(&connection);
	assert_int_equal(rdma_resolve_addr(connection, (struct sockaddr *)&source,
					   (struct sockaddr *)&target, timeout_ms),
			 0);
	expect_cm_event(RDMA_CM_EVENT_ADDR_RESOLVED);
	assert_int_equal(rdma_resolve_route(connection, timeout_ms), 0);
	expect_cm_event(RDMA_CM_EVENT_ROUTE_RESOLVED);
	create_qp();
	param.retry_count = param.rnr_retry_count = 7;
	assert_int_equal(rdma_connect(connection, &param), 0);
}

void cm_listen(uint16_t port)
{
	struct sockaddr_in address = address_for(port);

	renew(&listener);
	assert_int_equal(rdma_bind_addr(listener, (struct sockaddr *)&address), 0);
	assert_int_equal(rdma_listen(listener, 0), 0);
}

struct cm_event cm_take_request(void)
{
	struct cm_event request;

	destroy(&connection);
	request = expect_cm_event(RDMA_CM_EVENT_CONNECT_REQUEST);
	connection = request.id;
	create_qp();
	return request;
}
