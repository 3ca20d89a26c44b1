/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of settings, and its parser. */
#include "dapl/settings.h"

#include <ctype.h>
#include <inttypes.h>

#include "dapl/log.h"

#define FIELD(member) offsetof(struct dapl_settings, member)
#define REFUSE(...) \
	dapl_fail_because(DAPL_ERROR(DAT_INVALID_PARAMETER, DAT_NO_SUBTYPE), "bad-setting", \
			  "correct or unset it; `datctl env` describes every setting", \
			  __VA_ARGS__)

const struct dapl_setting dapl_setting_table[] = {
	{ "DAPL_DBG_TYPE", FIELD(log_topics), DAPL_SETTING_NUMBER, 0, UINT32_MAX, 3,
	  "What to log: 1 errors, 2 warnings, 4 EVDs, 8 connections, 0x10 endpoints, 0x20 devices, "
	  "0x80 failed transfers" },
	{ "DAPL_DBG_LEVEL", FIELD(more_log_topics), DAPL_SETTING_NUMBER, 0, UINT32_MAX, 0,
	  "More bits for DAPL_DBG_TYPE" },
	{ "DAPL_DBG_DEST", FIELD(log_destinations), DAPL_SETTING_NUMBER, 0, UINT32_MAX, 1,
	  "Where to log: 1 stderr, 2 syslog, 3 both" },
	{ "DAPL_HANDSHAKE_TIMEOUT_MS", FIELD(handshake_timeout_ms), DAPL_SETTING_NUMBER, 1,
	  INT32_MAX, 60000, "How long a listener waits for each step of a peer's handshake" },
	{ "DAPL_DISCONNECT_TIMEOUT_MS", FIELD(disconnect_timeout_ms), DAPL_SETTING_NUMBER, 0,
	  INT32_MAX, 10000, "How long a graceful disconnect waits when no request completes" },
	{ "DAPL_PEER_TIMEOUT_S", FIELD(peer_timeout_s), DAPL_SETTING_NUMBER, 2, 65534, 120,
	  "How long a host may be silent before its connections break" },
	{ "DAPL_WR_MAX", FIELD(max_queue_depth), DAPL_SETTING_NUMBER, 0, INT32_MAX, 0,
	  "Lowers max_dto_per_ep; 0 leaves the device's limit" },
	{ "DAPL_MAX_INLINE", FIELD(max_inline), DAPL_SETTING_NUMBER, 0, 65536, DAPL_UNSET,
	  "Largest send or write copied at the post (verbs; 200 for socket-CM, otherwise 64)" },
	{ "DAPL_IB_MTU", FIELD(mtu), DAPL_SETTING_NUMBER, 0, INT32_MAX, DAPL_UNSET,
	  "Upper bound on the path MTU: 256, 512, 1024 or 2048; any other number means 4096" },
	{ "DAPL_IB_PKEY", FIELD(pkey), DAPL_SETTING_NUMBER, 0, 0xffff, 0,
	  "Partition key; 0 takes the port's first (socket-CM, UCM)" },
	{ "DAPL_GID_INDEX", FIELD(gid_index), DAPL_SETTING_NUMBER, 0, 255, DAPL_UNSET,
	  "GID to use, in place of the RoCE v2 one chosen by address (socket-CM, UCM)" },
	{ "DAPL_IB_SL", FIELD(service_level), DAPL_SETTING_NUMBER, 0, 15, 0,
	  "Service level (socket-CM, UCM)" },
	{ "DAPL_ACK_TIMER", FIELD(ack_timer), DAPL_SETTING_NUMBER, 0, 31, 20,
	  "Acknowledgement timeout, as n in 4.096 us * 2^n (socket-CM, UCM)" },
	{ "DAPL_ACK_RETRY", FIELD(ack_retries), DAPL_SETTING_RETRIES, 0, 7, 7,
	  "Retransmissions before a connection breaks (verbs)" },
	{ "DAPL_RNR_TIMER", FIELD(rnr_timer), DAPL_SETTING_NUMBER, 0, 31, 12,
	  "InfiniBand code for the pause asked of a sender that finds no receive posted (verbs)" },
	{ "DAPL_RNR_RETRY", FIELD(rnr_retries), DAPL_SETTING_RETRIES, 0, 7, 7,
	  "Retries of a send that finds no receive posted; 7 is unlimited (socket-CM, UCM)" },
	{ "DAPL_GLOBAL_ROUTING", FIELD(global_routing), DAPL_SETTING_NUMBER, 0, INT32_MAX, 0,
	  "Non-zero adds a global route header on InfiniBand too (socket-CM, UCM)" },
	{ "DAPL_HOP_LIMIT", FIELD(hop_limit), DAPL_SETTING_NUMBER, 0, 255, 255,
	  "Hop limit in the global route header (socket-CM, UCM)" },
	{ "DAPL_TCLASS", FIELD(traffic_class), DAPL_SETTING_NUMBER, 0, 255, 0,
	  "Traffic class in the global route header (socket-CM, UCM)" },
	{ "DAPL_SCM_NETDEV", FIELD(scm_netdev), DAPL_SETTING_NETDEV, 0, 0, 0,
	  "Interface whose address the adapter listens on (socket-CM)" },
	{ "DAPL_CM_ARP_TIMEOUT_MS", FIELD(address_timeout_ms), DAPL_SETTING_NUMBER, 1, INT32_MAX,
	  4000, "Time for one try at resolving an address (CMA)" },
	{ "DAPL_CM_ARP_RETRY_COUNT", FIELD(address_tries), DAPL_SETTING_NUMBER, 0, INT32_MAX, 15,
	  "Tries at resolving an address (CMA)" },
	{ "DAPL_CM_ROUTE_TIMEOUT_MS", FIELD(route_timeout_ms), DAPL_SETTING_NUMBER, 1, INT32_MAX,
	  4000, "Time for one try at resolving a route (CMA)" },
	{ "DAPL_CM_ROUTE_RETRY_COUNT", FIELD(route_tries), DAPL_SETTING_NUMBER, 0, INT32_MAX, 15,
	  "Tries at resolving a route (CMA)" },
	{ "DAPL_CM_TOS", FIELD(type_of_service), DAPL_SETTING_NUMBER, 0, 255, 0,
	  "Type of service of outgoing connections; 0 leaves the system's (CMA)" },
	{ "DAPL_UCM_REP_TIME", FIELD(ucm_reply_ms), DAPL_SETTING_NUMBER, 1, INT32_MAX, DAPL_UNSET,
	  "Milliseconds until a request is first repeated: 800, or 16000 in a large job (UCM)" },
	{ "DAPL_UCM_RTU_TIME", FIELD(ucm_ready_ms), DAPL_SETTING_NUMBER, 1, INT32_MAX, DAPL_UNSET,
	  "Milliseconds until a reply is first repeated: 800, or 16000 in a large job (UCM)" },
	{ "DAPL_UCM_RETRY", FIELD(ucm_transmissions), DAPL_SETTING_NUMBER, 0, INT32_MAX, 10,
	  "Transmissions of a request or reply to a silent peer (UCM)" },
	{ "DAPL_UCM_DREP_TIME", FIELD(ucm_disconnect_ms), DAPL_SETTING_NUMBER, 1, INT32_MAX,
	  DAPL_UNSET,
	  "Milliseconds until a disconnect is first repeated: 200, or 400 in a large job (UCM)" },
	{ "DAPL_UCM_DREQ_RETRY", FIELD(ucm_disconnect_retries), DAPL_SETTING_NUMBER, 0, INT32_MAX,
	  7, "Repeats of a disconnect; 0 awaits no answer (UCM)" },
	{ "DAPL_UCM_WAIT_TIME", FIELD(ucm_wait_ms), DAPL_SETTING_NUMBER, 0, INT32_MAX, 60000,
	  "Milliseconds for which an ended connection or a reject answers repeats (UCM)" },
	{ "DAPL_UCM_QP_SIZE", FIELD(ucm_depth), DAPL_SETTING_NUMBER, 1, INT32_MAX, DAPL_UNSET,
	  "Depth of the manager's queues: 500, or 5000 in a large job (UCM)" },
	{ "DAPL_NETWORK_NODES", FIELD(nodes), DAPL_SETTING_NUMBER, 0, INT32_MAX, 32,
	  "Hosts in the job (UCM)" },
	{ "DAPL_NETWORK_PPN", FIELD(ranks_per_node), DAPL_SETTING_NUMBER, 0, INT32_MAX, 32,
	  "Ranks on each host (UCM)" },
	{ "DAPL_NETWORK_PROCESS_NUM", FIELD(ranks), DAPL_SETTING_NUMBER, 0, INT32_MAX, DAPL_UNSET,
	  "Ranks in the job, if not the product of those two (UCM)" },
	{ "DAPL_NETWORK_TRESHOLD", FIELD(large_job), DAPL_SETTING_NUMBER, 0, INT32_MAX, 1024,
	  "A job with more ranks is large (UCM)" },
	{ "DAPL_SOFT_LINK", FIELD(soft_link), DAPL_SETTING_LINK, 0, 0, DAPL_LINK_AUTO,
	  "auto, shm or tcp: the only link to use; auto prefers shared memory (software)" },
	{ "DAPL_SOFT_CAREFUL", FIELD(soft_careful), DAPL_SETTING_NUMBER, 0, 1, 0,
	  "1 checks that memory is still mapped at every access, which is slow (software)" },
	{},
};

const char *const dapl_soft_link_names[] = { "auto", "shm", "tcp" };

static DAT_RETURN parse_number(const struct dapl_setting *setting, const char *text, int length,
			       uint32_t *number)
{
	char *end;
	const long long value = strtoll(text, &end, 0);
	const bool whole = end == text + length;

	if (whole && setting->type == DAPL_SETTING_RETRIES && value > setting->maximum) {
		dapl_log(DAPL_LOG_WARNING, "%s=%.*s is more than the fabric allows; using %" PRIu32,
			 setting->name, length, text, setting->maximum);
		*number = setting->maximum;
		return DAT_SUCCESS;
	}
	if (!whole || value < setting->minimum || value > setting->maximum)
		return REFUSE("%s=%.*s: expected a number from %" PRIu32 " to %" PRIu32,
			      setting->name, length, text, setting->minimum, setting->maximum);
	*number = (uint32_t)value;
	return DAT_SUCCESS;
}

static DAT_RETURN parse_netdev(const struct dapl_setting *setting, const char *text, int length,
			       char *netdev)
{
	if (length >= IF_NAMESIZE)
		return REFUSE("%s=%.*s: an interface name has at most %d bytes", setting->name,
			      length, text, IF_NAMESIZE - 1);
	memcpy(netdev, text, (size_t)length);
	return DAT_SUCCESS;
}

static DAT_RETURN parse_link(const struct dapl_setting *setting, const char *text, int length,
			     uint32_t *link)
{
	for (*link = 0; *link < ARRAY_SIZE(dapl_soft_link_names); ++*link)
		if (strlen(dapl_soft_link_names[*link]) == (size_t)length &&
		    strncasecmp(text, dapl_soft_link_names[*link], (size_t)length) == 0)
			return DAT_SUCCESS;
	return REFUSE("%s=%.*s: expected auto, shm or tcp", setting->name, length, text);
}

static DAT_RETURN read_setting(const struct dapl_setting *setting, void *field)
{
	const char *text = secure_getenv(setting->name) ?: "";

	/* A job script saved with CRLF leaves a carriage return in every value. */
	while (isspace((unsigned char)*text))
		text++;
	int length = (int)strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		length--;

	if (setting->type == DAPL_SETTING_NETDEV)
		return parse_netdev(setting, text, length, field);
	*(uint32_t *)field = setting->initial;
	if (!length)
		return DAT_SUCCESS;
	return setting->type == DAPL_SETTING_LINK ? parse_link(setting, text, length, field)
						  : parse_number(setting, text, length, field);
}

DAT_RETURN dapl_settings_read(struct dapl_settings *settings)
{
	*settings = (struct dapl_settings){};
	for (const struct dapl_setting *setting = dapl_setting_table; setting->name; setting++) {
		const DAT_RETURN status = read_setting(setting, (char *)settings + setting->offset);

		if (status)
			return status;
	}
	return DAT_SUCCESS;
}
