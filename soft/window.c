/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory windows. One is a region, which belongs to no zone until it is bound. */
#include "dapl/log.h"
#include "soft/qp.h"

struct dapl_window {
	struct dapl_mr region;
	struct dapl_nic *nic;
	DAT_RMR_SCOPE scope;
};

const bool dapl_windows_outrun_binds = true;

int dapl_window_create(const struct dapl_window_shape *shape, struct dapl_window **created)
{
	struct dapl_window *const window = malloc(sizeof(*window));

	if (!window)
		return ENOMEM;
	*window = (struct dapl_window){
		.region = { .rights = shape->privileges & ~(uint32_t)DAT_MEM_PRIV_LOCAL_WRITE_FLAG,
			    .start = shape->address,
			    .length = shape->length },
		.nic = shape->pd->nic,
		.scope = shape->scope,
	};

	const int error = soft_issue_key(window->nic, &window->region);

	if (error)
		free(window);
	else
		*created = window;
	return error;
}

void dapl_window_destroy(struct dapl_window *window)
{
	soft_lock(window->nic);
	if (!soft_recall(window->nic, window->region.key))
		dapl_log(DAPL_LOG_ERROR, "a peer stalled while copying into an RMR");
	soft_withdraw_key(window->nic, &window->region);
	soft_unlock(window->nic);
	free(window);
}

uint32_t dapl_window_key(const struct dapl_window *window)
{
	return window->region.key;
}

/* Nobody knows the key yet, so it may work at once. An empty write completes in the bind's turn. */
int dapl_qp_post_bind(struct dapl_qp *qp, struct dapl_work *work, struct dapl_window *window,
		      bool fenced)
{
	const struct dapl_request empty = { .operation = DAT_DTO_RDMA_WRITE,
					    .signalled = true,
					    .fenced = fenced };

	soft_lock(qp->nic);
	window->region.pd = window->scope == DAT_RMR_SCOPE_EP ? &qp->own_zone : qp->pd;
	soft_unlock(qp->nic);
	return dapl_qp_post_request(qp, work, &empty);
}
