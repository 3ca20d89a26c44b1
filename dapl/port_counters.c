/* SPDX-License-Identifier: BSD-2-Clause */
/* The link and diagnostic counters, which the kernel keeps for the whole port. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "dapl/ia.h"

#define INDEX(counter) (DCNT_IA_##counter - DCNT_IA_LNK_ERR_RCV)

/* The link's names are standard. The others are those of mlx4, mlx5 and Soft-RoCE, in that order.
 */
static const char *const files[DAPL_PORT_COUNTERS][3] = {
	[INDEX(LNK_ERR_RCV)] = { "port_rcv_errors" },
	[INDEX(LNK_ERR_RCV_REM_PHYS)] = { "port_rcv_remote_physical_errors" },
	[INDEX(LNK_ERR_RCV_CONSTRAINT)] = { "port_rcv_constraint_errors" },
	[INDEX(LNK_ERR_XMT_DISCARDS)] = { "port_xmit_discards" },
	[INDEX(LNK_ERR_XMT_CONTRAINT)] = { "port_xmit_constraint_errors" },
	[INDEX(LNK_ERR_INTEGRITY)] = { "local_link_integrity_errors" },
	[INDEX(LNK_ERR_EXC_BUF_OVERRUN)] = { "excessive_buffer_overrun_errors" },
	[INDEX(LNK_WARN_RCV_SW_RELAY)] = { "port_rcv_switch_relay_errors" },
	[INDEX(LNK_WARN_XMT_WAIT)] = { "port_xmit_wait" },
	[INDEX(DIAG_ERR_RQ_RAE)] = { "rq_num_rae", "resp_remote_access_errors" },
	[INDEX(DIAG_ERR_RQ_OOS)] = { "rq_num_oos", "out_of_sequence", "out_of_seq_request" },
	[INDEX(DIAG_ERR_RQ_RIRE)] = { "rq_num_rire" },
	[INDEX(DIAG_ERR_RQ_UDSDPRD)] = { "rq_num_udsdprd" },
	[INDEX(DIAG_ERR_SQ_RAE)] = { "sq_num_rae", "req_remote_access_errors" },
	[INDEX(DIAG_ERR_SQ_OOS)] = { "sq_num_oos", "packet_seq_err", "rcvd_seq_err" },
	[INDEX(DIAG_ERR_SQ_RIRE)] = { "sq_num_rire", "req_remote_invalid_request" },
	[INDEX(DIAG_ERR_SQ_RREE)] = { "sq_num_rree", "req_rnr_retries_exceeded",
				      "retry_rnr_exceeded_err" },
	[INDEX(DIAG_ERR_SQ_TREE)] = { "sq_num_tree", "req_transport_retries_exceeded",
				      "retry_exceeded_err" },
};

static DAT_IA_COUNTER_TYPE type_of(size_t index)
{
	return index < INDEX(DIAG_ERR_RQ_RAE) ? DCNT_IA_LNK : DCNT_IA_DIAG;
}

static bool read_number(const char *path, uint64_t *value)
{
	char text[sizeof("18446744073709551615\n")] = "";
	const int file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return false;

	const bool found = read(file, text, sizeof(text) - 1) > 0;

	close(file);
	*value = strtoull(text, NULL, 10);
	return found;
}

static bool read_counter(const struct dapl_capabilities *found, size_t index, uint64_t *value)
{
	const char *const folder = type_of(index) == DCNT_IA_LNK ? "counters" : "hw_counters";
	const char *const device = found->limits.adapter_name;
	char of_port[PATH_MAX], of_device[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(files[0]) && files[index][i]; i++) {
		snprintf(of_port, sizeof(of_port), "/sys/class/infiniband/%s/ports/%u/%s/%s",
			 device, found->port, folder, files[index][i]);
		/* mlx4 keeps some for the whole device. */
		snprintf(of_device, sizeof(of_device), "/sys/class/infiniband/%s/%s/%s", device,
			 folder, files[index][i]);
		if (read_number(of_port, value) || read_number(of_device, value))
			return true;
	}
	return false;
}

static void take_readings(struct dapl_ia *ia, DAT_IA_COUNTER_TYPE type)
{
	struct dapl_port_readings *const readings = &ia->port_readings;
	uint64_t value;

	for (size_t i = 0; i < DAPL_PORT_COUNTERS; i++) {
		if (type_of(i) != type || !read_counter(&ia->device->capabilities, i, &value))
			continue;
		/* A counter that has fallen was cleared, by a fabric manager for example. */
		if (readings->started[type])
			dapl_count_many(&ia->counters[DCNT_IA_LNK_ERR_RCV + i],
					value < readings->last[i] ? value
								  : value - readings->last[i]);
		readings->last[i] = value;
	}
}

void dapl_port_counters_update(struct dapl_ia *ia)
{
	DAPL_DEVICE_GUARD(ia->device);

	for (DAT_IA_COUNTER_TYPE type = DCNT_IA_LNK; type <= DCNT_IA_DIAG; type++)
		if (ia->port_readings.started[type])
			take_readings(ia, type);
}

void dapl_port_counters_switch(struct dapl_ia *ia, DAT_IA_COUNTER_TYPE type, bool started)
{
	DAPL_DEVICE_GUARD(ia->device);

	take_readings(ia, type);
	ia->port_readings.started[type] = started;
}
