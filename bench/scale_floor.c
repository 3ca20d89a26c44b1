/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The least that connections can cost on RoCE: one thread, with no DAT library, plays both ends and
 * makes only the calls that a provider cannot avoid.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

#include "bench/scale/scale.h"

enum {
	PORT = 1,
	DEPTH = 4,
	WINDOW = 100,
	RESOLVE_MS = 2000,
	/* Socket-CM's messages. */
	HEADER_SIZE = 148,
	READY_SIZE = 4
};

struct fabric {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_gid_entry gid;
	struct sockaddr_in address;
	int listening_socket;
	struct rdma_cm_id *listening_id;
};

enum end {
	ACTIVE,
	PASSIVE,
	ENDS
};

struct pair {
	struct ibv_qp *qps[ENDS];
	struct rdma_cm_id *ids[ENDS];
	int sockets[ENDS];
};

static void need(bool success, const char *what)
{
	if (!success)
		err(1, "cannot %s", what);
}

/* The first device, and its first IPv4 address. */
static void open_fabric(struct fabric *fabric)
{
	struct ibv_device **const devices = ibv_get_device_list(NULL);
	struct ibv_context *const context = devices && *devices ? ibv_open_device(*devices) : NULL;
	struct in6_addr gid = {};

	need(context, "open an RDMA device");
	ibv_free_device_list(devices);
	fabric->pd = ibv_alloc_pd(context);
	fabric->cq = ibv_create_cq(context, DEPTH, NULL, NULL, 0);
	need(fabric->pd && fabric->cq, "use the device");
	for (uint32_t i = 0; !IN6_IS_ADDR_V4MAPPED(&gid); i++) {
		need(!ibv_query_gid_ex(context, PORT, i, &fabric->gid, 0), "find an IPv4 GID");
		memcpy(&gid, &fabric->gid.gid, sizeof(gid));
	}
	fabric->address = (struct sockaddr_in){ AF_INET, .sin_addr.s_addr = gid.s6_addr32[3] };
}

static void listen_on(struct fabric *fabric)
{
	struct rdma_event_channel *const channel = rdma_create_event_channel();
	struct sockaddr_in *const address = &fabric->address;
	const int fd = socket(AF_INET, SOCK_STREAM, 0);

	need(channel && !rdma_create_id(channel, &fabric->listening_id, NULL, RDMA_PS_TCP) &&
		     !rdma_bind_addr(fabric->listening_id, (struct sockaddr *)address) &&
		     !rdma_listen(fabric->listening_id, WINDOW),
	     "listen on the RDMA CM");
	need(fd >= 0 && !bind(fd, address, sizeof(*address)) && !listen(fd, 1) &&
		     !getsockname(fd, address, &(socklen_t){ sizeof(*address) }),
	     "listen on a socket");
	fabric->listening_socket = fd;
}

static struct ibv_qp *create_qp(const struct fabric *fabric)
{
	struct ibv_qp_init_attr shape = { .qp_type = IBV_QPT_RC,
					  .send_cq = fabric->cq,
					  .recv_cq = fabric->cq,
					  .cap = { DEPTH, DEPTH, 1, 1 } };
	struct ibv_qp_attr initial = { .qp_state = IBV_QPS_INIT, .port_num = PORT };
	struct ibv_qp *const qp = ibv_create_qp(fabric->pd, &shape);

	need(qp && !ibv_modify_qp(qp, &initial,
				  IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS |
					  IBV_QP_PKEY_INDEX),
	     "create a queue pair");
	return qp;
}

static void start_qp(const struct fabric *fabric, struct ibv_qp *qp, const struct ibv_qp *peer)
{
	struct ibv_qp_attr receiving = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp_num,
		.ah_attr = { .port_num = PORT,
			     .is_global = true,
			     .grh = { .dgid = fabric->gid.gid,
				      .sgid_index = (uint8_t)fabric->gid.gid_index,
				      .hop_limit = 1 } },
	};
	struct ibv_qp_attr sending = { .qp_state = IBV_QPS_RTS };

	need(!ibv_modify_qp(qp, &receiving,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER) &&
		     !ibv_modify_qp(qp, &sending,
				    IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
					    IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
					    IBV_QP_MAX_QP_RD_ATOMIC),
	     "start a queue pair");
}

static void pass(int from, int to, ssize_t size)
{
	char message[HEADER_SIZE] = "";

	need(write(from, message, (size_t)size) == size &&
		     read(to, message, sizeof(message)) == size,
	     "pass a message");
}

static void meet_on_sockets(const struct fabric *fabric, struct pair *pairs, size_t count)
{
	for (struct pair *pair = pairs; pair < pairs + count; pair++) {
		int *const sockets = pair->sockets;

		sockets[ACTIVE] = socket(AF_INET, SOCK_STREAM, 0);
		need(!connect(sockets[ACTIVE], &fabric->address, sizeof(fabric->address)),
		     "connect");
		sockets[PASSIVE] = accept(fabric->listening_socket, NULL, NULL);
		pass(sockets[ACTIVE], sockets[PASSIVE], HEADER_SIZE);
		pass(sockets[PASSIVE], sockets[ACTIVE], HEADER_SIZE);
		pass(sockets[ACTIVE], sockets[PASSIVE], READY_SIZE);
	}
	for (size_t i = 0; i < count; i++)
		need(!close(pairs[i].sockets[ACTIVE]) && !close(pairs[i].sockets[PASSIVE]),
		     "close");
}

/* Takes the next step of a handshake. True if that has completed it. */
static bool answer_cm_event(struct rdma_event_channel *channel)
{
	struct rdma_cm_event *event;

	need(!rdma_get_cm_event(channel, &event), "get an event");

	const enum rdma_cm_event_type type = event->event;
	struct pair *pair = event->id->context;
	struct rdma_conn_param terms = {};

	if (type == RDMA_CM_EVENT_ADDR_RESOLVED) {
		need(!rdma_resolve_route(event->id, RESOLVE_MS), "resolve a route");
	} else if (type == RDMA_CM_EVENT_ROUTE_RESOLVED) {
		terms.qp_num = pair->qps[ACTIVE]->qp_num;
		terms.private_data = (const void *)&pair;
		terms.private_data_len = sizeof(void *);
		need(!rdma_connect(event->id, &terms), "connect");
	} else if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
		memcpy((void *)&pair, event->param.conn.private_data, sizeof(void *));
		pair->ids[PASSIVE] = event->id;
		terms.qp_num = pair->qps[PASSIVE]->qp_num;
		need(!rdma_accept(event->id, &terms), "accept");
	} else if (type == RDMA_CM_EVENT_CONNECT_RESPONSE) {
		need(!rdma_establish(event->id), "confirm");
	} else if (type != RDMA_CM_EVENT_ESTABLISHED) {
		errx(1, "%s", rdma_event_str(type));
	}
	rdma_ack_cm_event(event);
	return type == RDMA_CM_EVENT_ESTABLISHED;
}

static void meet_on_cm_ids(const struct fabric *fabric, struct pair *pairs, size_t count)
{
	struct rdma_event_channel *const channel = fabric->listening_id->channel;

	for (size_t begun = 0, done = 0; done < count; done += answer_cm_event(channel)) {
		for (; begun < count && begun < done + WINDOW; begun++) {
			struct rdma_cm_id **const id = &pairs[begun].ids[ACTIVE];

			need(!rdma_create_id(channel, id, &pairs[begun], RDMA_PS_TCP) &&
				     !rdma_resolve_addr(*id, NULL,
							rdma_get_local_addr(fabric->listening_id),
							RESOLVE_MS),
			     "resolve an address");
		}
	}
	for (size_t i = 0; i < count; i++)
		need(!rdma_destroy_id(pairs[i].ids[ACTIVE]) &&
			     !rdma_destroy_id(pairs[i].ids[PASSIVE]),
		     "destroy an id");
}

/* Prints seconds and CPU seconds. The word names the provider whose handshake is added. */
int main(int argc, char **argv)
{
	const size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	struct fabric fabric;

	if (!count || (strcmp(argv[1], "CMA") != 0 && strcmp(argv[1], "SCM") != 0))
		errx(2, "usage: scale_floor CMA|SCM COUNT");

	struct pair *const pairs = calloc(count, sizeof(*pairs));

	need(pairs, "hold the connections");
	open_fabric(&fabric);
	listen_on(&fabric);

	const struct times start = times_now();

	for (struct pair *pair = pairs; pair < pairs + count; pair++) {
		pair->qps[ACTIVE] = create_qp(&fabric);
		pair->qps[PASSIVE] = create_qp(&fabric);
		start_qp(&fabric, pair->qps[ACTIVE], pair->qps[PASSIVE]);
		start_qp(&fabric, pair->qps[PASSIVE], pair->qps[ACTIVE]);
	}
	(strcmp(argv[1], "CMA") == 0 ? meet_on_cm_ids : meet_on_sockets)(&fabric, pairs, count);
	for (size_t i = 0; i < count; i++)
		need(!ibv_destroy_qp(pairs[i].qps[ACTIVE]) &&
			     !ibv_destroy_qp(pairs[i].qps[PASSIVE]),
		     "destroy a queue pair");

	const struct times end = times_now();

	printf("%.6f\t%.6f\n", end.seconds - start.seconds, end.cpu_seconds - start.cpu_seconds);
	free(pairs);
	return 0;
}
