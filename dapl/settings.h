/* SPDX-License-Identifier: BSD-2-Clause */
/* Every environment variable that a provider reads. Each open device has its own copy. */
#ifndef DAPL_SETTINGS_H
#define DAPL_SETTINGS_H

#include <net/if.h>

#include "dapl/base.h"

/* The default of a number that depends on the provider or the device. */
#define DAPL_UNSET UINT32_MAX

enum dapl_soft_link {
	DAPL_LINK_AUTO,
	DAPL_LINK_SHM,
	DAPL_LINK_TCP
};

struct dapl_settings {
	uint32_t log_topics;
	uint32_t more_log_topics;
	uint32_t log_destinations;
	uint32_t handshake_timeout_ms;
	uint32_t disconnect_timeout_ms;
	uint32_t peer_timeout_s;
	uint32_t max_queue_depth;
	uint32_t max_inline;
	uint32_t mtu;
	uint32_t pkey;
	uint32_t gid_index;
	uint32_t service_level;
	uint32_t ack_timer;
	uint32_t ack_retries;
	uint32_t rnr_timer;
	uint32_t rnr_retries;
	uint32_t global_routing;
	uint32_t hop_limit;
	uint32_t traffic_class;
	char scm_netdev[IF_NAMESIZE];
	uint32_t address_timeout_ms;
	uint32_t address_tries;
	uint32_t route_timeout_ms;
	uint32_t route_tries;
	uint32_t type_of_service;
	uint32_t ucm_reply_ms;
	uint32_t ucm_ready_ms;
	uint32_t ucm_transmissions;
	uint32_t ucm_disconnect_ms;
	uint32_t ucm_disconnect_retries;
	uint32_t ucm_wait_ms;
	uint32_t ucm_depth;
	uint32_t nodes;
	uint32_t ranks_per_node;
	uint32_t ranks;
	uint32_t large_job;
	uint32_t soft_link; /* enum dapl_soft_link */
	uint32_t soft_careful;
};

enum dapl_setting_type {
	DAPL_SETTING_NUMBER,
	/* Job scripts often ask for more than the field holds, meaning "as many as possible". */
	DAPL_SETTING_RETRIES,
	DAPL_SETTING_NETDEV,
	DAPL_SETTING_LINK,
};

struct dapl_setting {
	const char *name;
	size_t offset;
	enum dapl_setting_type type;
	uint32_t minimum, maximum, initial;
	const char *help;
};

extern const char *const dapl_soft_link_names[DAPL_LINK_TCP + 1];

/* Ends with a null name. */
extern const struct dapl_setting dapl_setting_table[];

/* Refuses, with a message, a value that cannot be honoured. */
DAT_RETURN dapl_settings_read(struct dapl_settings *settings);

#endif
