/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of a connection's segment: making, checking, mapping and giving back. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dapl/log.h"
#include "dapl/socket.h"
#include "soft/shm/shm.h"
#include "soft/syscalls.h"

#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

static DAT_NAMED_ATTR link_name = { "DAT_SOFT_LINK", "shm" };

pid_t shm_peer_process(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
		return -1;
	return peer.pid;
}

static int map(int fd, int memfd, size_t end, struct soft_link **created)
{
	struct shm_segment *const segment =
		mmap(NULL, sizeof(*segment), PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);

	if (segment == MAP_FAILED)
		return errno;

	struct shm_link *const shm = malloc(sizeof(*shm));

	if (!shm) {
		munmap(segment, sizeof(*segment));
		return ENOMEM;
	}
	soft_advise(segment, sizeof(*segment), MADV_DONTFORK);
	*shm = (struct shm_link){
		.link = { .ops = &shm_ops,
			  .fd = fd,
			  .poll_cost = 1,
			  .max_reads = SOFT_MAX_READS,
			  .peer_is_ours = true,
			  .name = &link_name },
		.own = &segment->ends[end],
		.peer = &segment->ends[!end],
		.outbox = segment->cells[end],
		.inbox = segment->cells[!end],
		.own_area = segment->areas[end],
		.peer_area = segment->areas[!end],
		.own_bounce = segment->bounce[end],
		.peer_bounce = segment->bounce[!end],
		.peer_pid = shm_peer_process(fd),
		.segment = segment,
	};
	shm->own->mapped_at = (uintptr_t)segment;
	*created = &shm->link;
	return 0;
}

int shm_link_create(int fd, int *memfd, struct soft_link **created)
{
	uint64_t nonce;

	*memfd = memfd_create("dapl-soft", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*memfd < 0 || ftruncate(*memfd, sizeof(struct shm_segment)) ||
	    fcntl(*memfd, F_ADD_SEALS, SEALS) || getrandom(&nonce, sizeof(nonce), 0) < 0)
		return errno;

	const int error = map(fd, *memfd, 0, created);

	if (!error)
		shm_link_of(*created)->segment->nonce = nonce;
	return error;
}

int shm_link_join(int fd, int memfd, struct soft_link **created)
{
	const int seals = fcntl(memfd, F_GET_SEALS);
	struct stat file;

	if (seals < 0 || (seals & SEALS) != SEALS || fstat(memfd, &file) ||
	    file.st_size != sizeof(struct shm_segment))
		return EPROTO;
	return map(fd, memfd, 1, created);
}

/* Reading the nonce through the peer's mapping also shows that the process id is really its own. */
void shm_link_probe(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);
	uint64_t nonce;

	shm->can_read_peer =
		shm->peer_pid > 0 &&
		shm_read_peer(shm, &nonce,
			      shm->peer->mapped_at + offsetof(struct shm_segment, nonce),
			      sizeof(nonce)) &&
		nonce == shm->segment->nonce;
	shm->can_write_peer = shm->can_read_peer;
	shm->own->takes_offers = shm->can_read_peer;
	dapl_log(DAPL_LOG_CM, "bulk data from process %d comes %s", shm->peer_pid,
		 shm->can_read_peer ? "in one copy" : "through the ring");
}

/* The segment is laid out for 4 KiB pages, and a larger one may hold a neighbour's bytes too. */
static void release_whole_pages(uint8_t *bytes, size_t size)
{
	const size_t page = (size_t)getpagesize(), skip = -(uintptr_t)bytes % page;

	if (size >= skip + page)
		soft_advise(bytes + skip, (size - skip) / page * page, MADV_REMOVE);
}

void shm_link_trim(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);

	shm_refresh_credits(shm);
	/* A peer that is polling returns the last credits only when it gives up. */
	if (shm->peer_consumed != shm->written || shm->fetch.active) {
		soft_note_bloat(link->qp);
		return;
	}
	release_whole_pages(shm->own_area, SHM_AREA_SIZE);
	release_whole_pages(shm->own_bounce, SHM_BOUNCE_SIZE);
}

void shm_link_destroy(struct soft_link *link)
{
	struct shm_link *const shm = shm_link_of(link);

	dapl_socket_close(link->fd);
	munmap(shm->segment, sizeof(*shm->segment));
	free(shm);
}
