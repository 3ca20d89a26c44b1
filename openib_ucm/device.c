/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes a UCM adapter: a verbs port, a GID, and the manager's queue pair. */
#include <endian.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "dapl/log.h"
#include "openib_common/gid.h"
#include "openib_common/port.h"
#include "openib_ucm/ucm.h"

enum {
	DEFAULT_INLINE = 64,
	CLOSE_PATIENCE_MS = 1000
};

const struct dapl_manager dapl_manager = {
	.name = "UCM",
	.connect_data = VERBS_PRIVATE_DATA,
	.accept_data = VERBS_PRIVATE_DATA,
	.reject_data = VERBS_PRIVATE_DATA,
	.lists_datagrams = true,
	.has_ib_addresses = true,
};

/* Peers learn one GID, from the IA address. These are the ones that routers carry. */
static int rank_gid(const struct ibv_gid_entry *entry)
{
	struct in6_addr gid;

	memcpy(&gid, entry->gid.raw, sizeof(gid));
	if (entry->gid_type != IBV_GID_TYPE_ROCE_V2 || IN6_IS_ADDR_LINKLOCAL(&gid))
		return 0;
	return IN6_IS_ADDR_V4MAPPED(&gid) ? 2 : 1;
}

static struct ibv_gid_entry choose_gid(const struct dapl_nic *nic)
{
	struct ibv_gid_entry best =
		nic->gid_count ? nic->gids[0] : (struct ibv_gid_entry){ .gid = nic->gid };

	for (size_t i = 0; i < nic->gid_count; i++) {
		if (nic->gids[i].gid_index == nic->device->settings.gid_index)
			return nic->gids[i];
		if (rank_gid(&nic->gids[i]) > rank_gid(&best))
			best = nic->gids[i];
	}
	return best;
}

uint8_t ucm_gid_index(const struct dapl_cm *cm)
{
	const struct dapl_nic *const nic = cm->device->nic;

	for (const struct ibv_gid_entry *gid = nic->gids; gid < nic->gids + nic->gid_count; gid++)
		if (gid->gid_type == cm->gid.gid_type &&
		    gid->ndev_ifindex == cm->gid.ndev_ifindex &&
		    memcmp(gid->gid.raw, cm->gid.gid.raw, sizeof(gid->gid.raw)) == 0)
			return (uint8_t)gid->gid_index;
	return (uint8_t)cm->gid.gid_index;
}

static uint32_t by_job_size(const struct dapl_settings *settings, uint32_t setting, uint32_t usual,
			    uint32_t large)
{
	const uint64_t ranks = settings->ranks == DAPL_UNSET
				       ? (uint64_t)settings->nodes * settings->ranks_per_node
				       : settings->ranks;

	if (setting != DAPL_UNSET)
		return setting;
	return ranks > settings->large_job ? large : usual;
}

static void set_schedules(struct dapl_cm *cm, const struct dapl_settings *settings)
{
	cm->requests =
		(struct ucm_schedule){ by_job_size(settings, settings->ucm_reply_ms, 800, 16000) *
					       DAPL_MILLISECOND,
				       settings->ucm_transmissions };
	cm->replies =
		(struct ucm_schedule){ by_job_size(settings, settings->ucm_ready_ms, 800, 16000) *
					       DAPL_MILLISECOND,
				       settings->ucm_transmissions };
	cm->disconnects = (struct ucm_schedule){
		by_job_size(settings, settings->ucm_disconnect_ms, 200, 400) * DAPL_MILLISECOND,
		settings->ucm_disconnect_retries + 1
	};
}

static void release_peer(struct ucm_mailbox *mailbox, void *peer)
{
	ucm_peer_put(container_of(mailbox, struct dapl_cm, mailbox), peer);
}

static void use_room(struct ucm_mailbox *mailbox)
{
	struct dapl_cm *const cm = container_of(mailbox, struct dapl_cm, mailbox);

	ucm_flush(cm);
	pthread_cond_signal(&cm->progress);
}

static void destroy_manager(struct dapl_cm *cm)
{
	struct ucm_connection *ucm;

	ucm_resolver_stop(cm);
	while ((ucm = TAILQ_FIRST(&cm->disconnecting) ?: TAILQ_FIRST(&cm->remembered) ?: TAILQ_FIRST(&cm->remembered_active)))
		ucm_connection_destroy(ucm);
	ucm_mailbox_close(&cm->mailbox);
	ucm_index_destroy(&cm->peers);
	ucm_index_destroy(&cm->listeners);
	ucm_index_destroy(&cm->by_id);
	ucm_index_destroy(&cm->by_ports);
	free(cm);
}

static DAT_RETURN explain_failure(int error, const struct ucm_mailbox *mailbox, const char *name)
{
	struct rlimit limit;

	/* A limit of 0 gives EPERM. */
	if (mailbox->pd && !mailbox->mr && (error == ENOMEM || error == EPERM) &&
	    !getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur != RLIM_INFINITY)
		return dapl_fail_because(
			DAT_INSUFFICIENT_RESOURCES, "memlock-limit", "run `ulimit -l unlimited`",
			"cannot register UCM's buffers: locked memory is limited to %ju KiB",
			(uintmax_t)limit.rlim_cur / 1024);
	return dapl_fail_errno(error, "cannot set up UCM's queue pair on %s", name);
}

static DAT_RETURN create_manager(struct dapl_device *device, const char *name)
{
	const struct dapl_settings *const settings = &device->settings;
	struct dapl_cm *const cm = malloc(sizeof(*cm));

	if (!cm)
		return DAPL_NO_MEMORY;
	*cm = (struct dapl_cm){
		.device = device,
		.gid = choose_gid(device->nic),
		.mailbox = { .received = ucm_receive,
			     .sent = release_peer,
			     .progressed = use_room },
		.outbox = TAILQ_HEAD_INITIALIZER(cm->outbox),
		.disconnecting = TAILQ_HEAD_INITIALIZER(cm->disconnecting),
		.remembered = TAILQ_HEAD_INITIALIZER(cm->remembered),
		.remembered_active = TAILQ_HEAD_INITIALIZER(cm->remembered_active),
		.progress = PTHREAD_COND_INITIALIZER,
		.resolver = { .work = PTHREAD_COND_INITIALIZER,
			      .queue = TAILQ_HEAD_INITIALIZER(cm->resolver.queue) },
	};
	set_schedules(cm, settings);

	const uint32_t depth = by_job_size(settings, settings->ucm_depth, 500, 5000);
	int error = ucm_mailbox_open(&cm->mailbox, device->nic, depth);

	if (!error)
		error = getentropy(cm->jitter, sizeof(cm->jitter)) ? errno : ucm_resolver_start(cm);
	if (error) {
		const DAT_RETURN status = explain_failure(error, &cm->mailbox, name);

		destroy_manager(cm);
		return status;
	}
	device->cm = cm;
	device->address.ib = (struct dapl_ib_address){
		.family = AF_INET6,
		.lid = htobe16(device->nic->port_attributes.lid),
		.qp_number = htobe32(cm->mailbox.qp->qp_num),
		.qp_type = IBV_QPT_UD,
	};
	memcpy(device->address.ib.gid, cm->gid.gid.raw, sizeof(device->address.ib.gid));
	return DAT_SUCCESS;
}

DAT_RETURN dapl_cm_open(struct dapl_device *device, const char *name, unsigned long port)
{
	DAT_RETURN status = verbs_port_open(device, name, port, DEFAULT_INLINE);

	if (status)
		return status;
	/* Until it is active the port has no LID, and so the adapter no address. */
	status = verbs_require_active_port(device->nic, name) ?: create_manager(device, name);
	if (status)
		verbs_nic_close(device->nic);
	device->capabilities.datagrams = true;
	device->capabilities.needs_probes = true;
	return status;
}

static bool has_more_to_say(const struct dapl_cm *cm)
{
	return !TAILQ_EMPTY(&cm->disconnecting) || !TAILQ_EMPTY(&cm->outbox) ||
	       !TAILQ_EMPTY(&cm->resolver.queue) || cm->resolver.busy || cm->mailbox.sends;
}

/* A peer that misses its disconnect stays connected until it probes, if it does, so wait a little.
 */
void dapl_cm_close(struct dapl_device *device)
{
	const uint64_t deadline = dapl_now() + CLOSE_PATIENCE_MS * DAPL_MILLISECOND;

	while (has_more_to_say(device->cm) && dapl_now() < deadline)
		dapl_reactor_await(&device->reactor, &device->cm->progress, deadline);
	destroy_manager(device->cm);
	verbs_nic_close(device->nic);
}
