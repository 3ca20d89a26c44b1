/* SPDX-License-Identifier: BSD-2-Clause */
/* Opening and closing an IA, and making, changing and freeing each kind of object. */
#include "pair.h"

static bool open_and_close(void)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;

	begin_faults();
	attempt(dat_ia_open(ia_name, 8, &async_evd, &ia));
	attempt(dat_ia_query(ia, NULL, DAT_IA_FIELD_ALL, &ia_attr, 0, NULL));
	attempt(dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG));
	return true;
}

TEST(an_ia, .bare = true)
{
	sweep(open_and_close);
}

static bool use_memory(void)
{
	struct side side = server;
	struct region region;
	DAT_RMR_HANDLE rmr;

	begin_faults();
	attempt(dat_pz_create(side.ia, &side.pz));
	attempt(try_register(&side, side.memory.bytes, SLOT_SIZE, ALL_RIGHTS, &region));
	if (ia_attr.max_rmrs && provider_attr.rmr_scope_supported != DAT_RMR_SCOPE_EP) {
		attempt(dat_rmr_create(side.pz, &rmr));
		attempt(dat_rmr_free(rmr));
	}
	attempt(dat_lmr_free(region.lmr));
	attempt(dat_pz_free(side.pz));
	return true;
}

TEST(a_pz_an_lmr_and_an_rmr)
{
	sweep(use_memory);
}

static bool use_evds(void)
{
	DAT_CNO_HANDLE cno, other_cno;
	DAT_EVD_HANDLE evd;
	DAT_FD descriptor;
	DAT_EVENT event;

	begin_faults();
	attempt(dat_cno_create(server.ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &cno));
	attempt(dat_cno_fd_create(server.ia, &descriptor, &other_cno));
	attempt(dat_evd_create(server.ia, 4, cno, DAT_EVD_DTO_FLAG | DAT_EVD_SOFTWARE_FLAG, &evd));
	attempt(try_signal(evd, 7));
	attempt(dat_evd_resize(evd, 200));
	attempt(dat_evd_modify_cno(evd, DAT_HANDLE_NULL));
	attempt(dat_evd_modify_cno(evd, other_cno));
	attempt(dat_evd_dequeue(evd, &event));
	assert_int_equal((uintptr_t)event.event_data.software_event_data.pointer, 7);
	assert_true(query_evd(evd).evd_qlen >= 200);
	attempt(dat_evd_free(evd));
	attempt(dat_cno_free(other_cno));
	attempt(dat_cno_free(cno));
	return true;
}

TEST(evds_and_cnos)
{
	sweep(use_evds);
}

static bool use_ep(void)
{
	DAT_EP_PARAM param = query_ep(server.ep);
	struct side side = server;

	param.ep_attr.max_recv_dtos = 4 * EVD_LENGTH;
	side.recv_evd = side.request_evd = new_evd(&side, 4, DAT_EVD_DTO_FLAG);
	begin_faults();
	attempt(try_create_ep(&side, NULL));
	attempt(dat_ep_modify(side.ep, DAT_EP_FIELD_EP_ATTR_MAX_RECV_DTOS, &param));
	assert_int_equal(query_ep(side.ep).ep_attr.max_recv_dtos, param.ep_attr.max_recv_dtos);
	attempt(try_post(&side, DAT_DTO_RECEIVE, 1, 8, 0));
	attempt(dat_ep_free(side.ep));
	attempt(dat_ep_create(side.ia, side.pz, NULL, NULL, side.connect_evd, NULL, &side.ep));
	attempt(dat_ep_free(side.ep));
	attempt(dat_evd_free(side.recv_evd));
	return true;
}

TEST(an_ep)
{
	sweep(use_ep);
}

static bool use_srq(void)
{
	DAT_SRQ_ATTR attr = { .max_recv_dtos = 2, .max_recv_iov = 1 };
	DAT_LMR_TRIPLET local = local_part(&server.memory, 0, 8);
	DAT_SRQ_HANDLE srq;
	DAT_EP_HANDLE ep;

	begin_faults();
	attempt(dat_srq_create(server.ia, server.pz, &attr, &srq));
	attempt(dat_ep_create_with_srq(server.ia, server.pz, server.recv_evd, server.request_evd,
				       server.connect_evd, srq, NULL, &ep));
	attempt(dat_srq_post_recv(srq, 1, &local, cookie(1)));
	attempt(dat_srq_resize(srq, 2 * EVD_LENGTH));
	attempt(dat_srq_post_recv(srq, 1, &local, cookie(2)));
	attempt(dat_srq_set_lw(srq, 1));
	attempt(dat_ep_free(ep));
	attempt(dat_srq_free(srq));
	return true;
}

TEST(an_srq)
{
	sweep(use_srq);
}

static bool use_service_points(void)
{
	DAT_CONN_QUAL qualifier;
	DAT_HANDLE point;

	begin_faults();
	attempt(dat_psp_create_any(server.ia, &qualifier, server.cr_evd, DAT_PSP_CONSUMER_FLAG,
				   &point));
	attempt(dat_psp_free(point));
	attempt(dat_psp_create(server.ia, qualifier, server.cr_evd, DAT_PSP_PROVIDER_FLAG, &point));
	attempt(dat_psp_free(point));
	attempt(dat_rsp_create(server.ia, qualifier, server.ep, server.cr_evd, &point));
	attempt(dat_rsp_free(point));
	expect_state(&server, DAT_EP_STATE_UNCONNECTED);
	return true;
}

TEST(service_points)
{
	sweep(use_service_points);
}

static bool use_one_of_each(void)
{
	open_and_close();
	end_faults();
	open_sides();
	use_memory();
	use_evds();
	use_srq();
	use_service_points();
	end_faults();
	share_ia();
	make_pair(NULL, NULL, DAT_PSP_PROVIDER_FLAG);
	begin_faults();

	const bool succeeded = shake_hands(REJECT);

	close_ia(&server, DAT_CLOSE_ABRUPT_FLAG);
	client.ia = DAT_HANDLE_NULL;
	return succeeded;
}

/* Later ones reuse the memory of those that were freed. */
TEST(the_first_of_each_kind, .bare = true)
{
	open_sides();
	close_sides();
	sweep_afresh(use_one_of_each, "aligned_alloc");
}
