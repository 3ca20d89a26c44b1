/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds the objects that the limit and functional tests work on. */
#include "dapltest/workbench.h"

#include <string.h>

#include "dapltest/listener.h"
#include "dapltest/names.h"

#define PORTS_TO_TRY 1000

bool workbench_open(struct workbench *bench, const char *adapter_name, uint64_t timeout_ns)
{
	struct session *session = &bench->session;
	struct adapter *adapter = &bench->adapter;

	memset(bench, 0, sizeof(*bench));
	bench->next_port = FIRST_LOCAL_PORT;
	if (!session_check(session, "dat_ia_open", adapter_try(adapter, adapter_name)))
		return false;

	memcpy(&session->server_address, adapter->limits.ia_address_ptr,
	       address_size(adapter->limits.ia_address_ptr));
	return session_open(session, adapter, timeout_ns) &&
	       buffer_open(&bench->buffer, session, WORKBENCH_BYTES) &&
	       link_open(&bench->link, session, WORKBENCH_EVENTS, WORKBENCH_EVENTS) &&
	       session_create_evd(session, WORKBENCH_EVENTS, DAT_EVD_CR_FLAG, &bench->cr_evd) &&
	       session_check(
		       session, "dat_cno_create",
		       dat_cno_create(adapter->ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &bench->cno));
}

void workbench_close(struct workbench *bench)
{
	if (bench->adapter.ia)
		session_check(&bench->session, "dat_ia_close", adapter_close(&bench->adapter));
	bench->buffer.lmr = DAT_HANDLE_NULL;
	buffer_close(&bench->buffer);
}

DAT_RETURN workbench_create_ep(const struct workbench *bench, DAT_PZ_HANDLE pz, DAT_EP_HANDLE *ep)
{
	return dat_ep_create(bench->adapter.ia, pz, bench->link.receive_evd,
			     bench->link.request_evd, bench->link.connection_evd, NULL, ep);
}

DAT_RETURN workbench_listen(struct workbench *bench, DAT_EP_HANDLE reserved, DAT_HANDLE *point)
{
	DAT_RETURN status = DAT_CONN_QUAL_IN_USE;

	for (int i = 0; i < PORTS_TO_TRY && port_is_busy(status); i++)
		status = create_service_point(bench->adapter.ia, bench->next_port++, reserved,
					      bench->cr_evd, point);
	return status;
}
