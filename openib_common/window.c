/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory windows: type 1 has the scope of a PZ, and type 2 that of an EP. */
#include "dapl/log.h"
#include "openib_common/memory.h"
#include "openib_common/qp.h"

struct dapl_window {
	struct ibv_mw *mw;
	struct ibv_mw_bind_info target;
	struct ibv_mr *own_mr; /* stands in for a region that takes no windows */
	uint32_t key;
};

const bool dapl_windows_outrun_binds = false;

static int allocate(struct dapl_window *window, const struct dapl_window_shape *shape)
{
	struct ibv_pd *const pd = verbs_pd(shape->pd);

	if (!(verbs_access(shape->mr_privileges) & IBV_ACCESS_LOCAL_WRITE)) {
		window->target.mr = window->own_mr = ibv_reg_mr(
			pd, (void *)(uintptr_t)shape->address, shape->length, IBV_ACCESS_MW_BIND);
		if (!window->own_mr)
			return errno;
	}
	window->mw =
		ibv_alloc_mw(pd, shape->scope == DAT_RMR_SCOPE_EP ? IBV_MW_TYPE_2 : IBV_MW_TYPE_1);
	return window->mw ? 0 : errno;
}

int dapl_window_create(const struct dapl_window_shape *shape, struct dapl_window **created)
{
	struct dapl_window *const window = calloc(1, sizeof(*window));

	if (!window)
		return ENOMEM;
	window->target = (struct ibv_mw_bind_info){
		.mr = (struct ibv_mr *)shape->mr,
		.addr = shape->address,
		.length = shape->length,
		.mw_access_flags =
			verbs_access(shape->privileges) & ~(unsigned int)IBV_ACCESS_LOCAL_WRITE,
	};

	const int error = allocate(window, shape);

	if (error)
		dapl_window_destroy(window);
	else
		*created = window;
	return error;
}

void dapl_window_destroy(struct dapl_window *window)
{
	const int error = window->mw ? ibv_dealloc_mw(window->mw) : 0;

	if (error)
		dapl_report(error, "cannot destroy memory window %#x", window->key);
	if (window->own_mr)
		ibv_dereg_mr(window->own_mr);
	free(window);
}

uint32_t dapl_window_key(const struct dapl_window *window)
{
	return window->key;
}

int dapl_qp_post_bind(struct dapl_qp *qp, struct dapl_work *work, struct dapl_window *window,
		      bool fenced)
{
	const unsigned int flags = IBV_SEND_SIGNALED | (fenced ? IBV_SEND_FENCE : 0U);

	if (window->mw->type == IBV_MW_TYPE_1) {
		struct ibv_mw_bind bind = { .wr_id = (uintptr_t)work,
					    .send_flags = flags,
					    .bind_info = window->target };
		const int error = ibv_bind_mw(qp->qp, window->mw, &bind);

		window->key = window->mw->rkey;
		return error;
	}
	window->key = ibv_inc_rkey(window->mw->rkey);

	struct ibv_send_wr *refused,
		wr = { .wr_id = (uintptr_t)work,
		       .opcode = IBV_WR_BIND_MW,
		       .send_flags = flags,
		       .bind_mw = { window->mw, window->key, window->target } };

	return ibv_post_send(qp->qp, &wr, &refused);
}
