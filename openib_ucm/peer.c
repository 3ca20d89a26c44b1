/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps an address handle for each peer. On RoCE, making one waits up to a second for the
 * neighbour's Ethernet address, so that has a thread of its own.
 */
#include <endian.h>

#include "openib_common/gid.h"
#include "openib_ucm/ucm.h"

enum {
	FIRST_MULTICAST_LID = 0xc000,
	FIRST_ORDINARY_QP = 2,
	MULTICAST_QP = 0xffffff
};

static bool is_unicast(const struct in6_addr *gid)
{
	if (IN6_IS_ADDR_V4MAPPED(gid))
		return gid->s6_addr32[3] && ntohl(gid->s6_addr32[3]) < INADDR_UNSPEC_GROUP;
	return !IN6_IS_ADDR_UNSPECIFIED(gid) && !IN6_IS_ADDR_MULTICAST(gid);
}

const char *ucm_address_fault(const struct dapl_cm *cm, const union dapl_address *address)
{
	const uint32_t qp_number = be32toh(address->ib.qp_number);
	const uint16_t lid = be16toh(address->ib.lid);

	if (qp_number < FIRST_ORDINARY_QP || qp_number >= MULTICAST_QP)
		return "it names no queue pair";
	if (!ucm_is_roce(cm))
		return lid && lid < FIRST_MULTICAST_LID ? NULL : "its LID is not that of a port";
	if (!is_unicast(&address->in6.sin6_addr))
		return "RoCE needs the GID of a port in it";
	if (!verbs_gids_match(&cm->gid, address->ib.gid, cm->gid.gid_type))
		return "one adapter's GID is IPv4 and the other's IPv6; see DAPL_GID_INDEX";
	return NULL;
}

/* On InfiniBand, consumers pass on only the LID and the queue pair's number. */
static struct ucm_key key_of(const struct dapl_cm *cm, const union dapl_address *address)
{
	struct ucm_key key = { { (uint64_t)address->ib.lid << 32 | address->ib.qp_number } };

	if (ucm_is_roce(cm))
		memcpy(&key.words[1], address->ib.gid, sizeof(address->ib.gid));
	return key;
}

struct ucm_peer *ucm_peer_find(struct dapl_cm *cm, const union dapl_address *address)
{
	struct ucm_entry *const entry = ucm_index_find(&cm->peers, key_of(cm, address));

	return entry ? container_of(entry, struct ucm_peer, entry) : NULL;
}

struct ucm_peer *ucm_peer_get(struct dapl_cm *cm, const union dapl_address *address)
{
	struct ucm_peer *peer = ucm_peer_find(cm, address);

	if (!peer) {
		peer = calloc(1, sizeof(*peer));
		if (!peer)
			return NULL;
		peer->address = *address;
		TAILQ_INIT(&peer->waiting);
		ucm_index_add(&cm->peers, &peer->entry, key_of(cm, address));
	}
	peer->users++;
	return peer;
}

void ucm_peer_put(struct dapl_cm *cm, struct ucm_peer *peer)
{
	if (--peer->users)
		return;
	if (peer->resolving)
		TAILQ_REMOVE(&cm->resolver.queue, peer, link);
	if (peer->handle)
		ibv_destroy_ah(peer->handle);
	ucm_index_remove(&cm->peers, &peer->entry);
	free(peer);
}

void ucm_peer_resolve(struct dapl_cm *cm, struct ucm_peer *peer)
{
	if (peer->resolving)
		return;
	peer->resolving = true;

	/* In order of arrival, but hosts that were down must not hold up the others. */
	struct ucm_peer *ahead = TAILQ_LAST(&cm->resolver.queue, ucm_peer_queue);

	while (ahead && ahead->failed_before && !peer->failed_before)
		ahead = TAILQ_PREV(ahead, ucm_peer_queue, link);
	if (ahead)
		TAILQ_INSERT_AFTER(&cm->resolver.queue, ahead, peer, link);
	else
		TAILQ_INSERT_HEAD(&cm->resolver.queue, peer, link);
	pthread_cond_signal(&cm->resolver.work);
}

static struct ibv_ah_attr route_to(const struct dapl_cm *cm, const struct ucm_peer *peer)
{
	struct verbs_path path = { .lid = be16toh(peer->address.ib.lid),
				   .own_gid_index = ucm_gid_index(cm) };

	memcpy(path.gid.raw, peer->address.ib.gid, sizeof(path.gid.raw));

	struct ibv_ah_attr route = verbs_route(cm->device->nic, &path);

	route.is_global = route.is_global && is_unicast(&peer->address.in6.sin6_addr);
	return route;
}

static void resolve(struct dapl_cm *cm, struct ucm_peer *peer)
{
	struct ibv_ah_attr route = route_to(cm, peer);

	TAILQ_REMOVE(&cm->resolver.queue, peer, link);
	peer->users++;
	cm->resolver.busy = true;
	dapl_reactor_unlock(&cm->device->reactor);

	struct ibv_ah *const handle = ibv_create_ah(cm->mailbox.pd, &route);
	const int error = handle ? 0 : errno;

	dapl_reactor_lock(&cm->device->reactor);
	cm->resolver.busy = false;
	peer->handle = handle;
	peer->failed_before = !handle;
	peer->resolving = false;
	ucm_peer_resolved(cm, peer, error);
	ucm_peer_put(cm, peer);
}

static void *run_resolver(void *argument)
{
	struct dapl_cm *const cm = argument;

	pthread_setname_np(pthread_self(), "dapl-resolver");

	DAPL_DEVICE_GUARD(cm->device);

	while (cm->resolver.running) {
		if (TAILQ_EMPTY(&cm->resolver.queue))
			dapl_reactor_await(&cm->device->reactor, &cm->resolver.work, DAPL_NEVER);
		else
			resolve(cm, TAILQ_FIRST(&cm->resolver.queue));
	}
	return NULL;
}

int ucm_resolver_start(struct dapl_cm *cm)
{
	const int error = dapl_thread_start(&cm->resolver.thread, run_resolver, cm);

	cm->resolver.running = !error;
	return error;
}

void ucm_resolver_stop(struct dapl_cm *cm)
{
	if (!cm->resolver.running)
		return;
	cm->resolver.running = false;
	pthread_cond_signal(&cm->resolver.work);
	dapl_reactor_unlock(&cm->device->reactor);
	pthread_join(cm->resolver.thread, NULL);
	dapl_reactor_lock(&cm->device->reactor);
}
