/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of a TCP link, and what the epoll set watches it for. */
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dapl/socket.h"
#include "soft/iwarp/iwarp.h"
#include "soft/syscalls.h"

/* The input comes first, so that reading a header past its end stays inside the mapping. */
#define BUFFERS_SIZE (2 * (size_t)IWARP_BUFFER_SIZE)

/* Polling takes a system call. */
enum {
	POLL_COST = 8
};

static DAT_NAMED_ATTR link_name = { "DAT_SOFT_LINK", "tcp" };

void iwarp_make_room(struct iwarp_buffer *buffer, uint32_t size)
{
	const uint32_t held = iwarp_buffered(buffer);

	/* Moving a few bytes is cheaper than creeping through fresh pages. */
	if (held > DAPL_CACHE_LINE && size <= IWARP_BUFFER_SIZE - buffer->end)
		return;
	if (held)
		memmove(buffer->bytes, buffer->bytes + buffer->start, held);
	buffer->start = 0;
	buffer->end = held;
}

/* A polled socket stays out of the set, which would cost its peer a callback per segment. */
void iwarp_update_watch(struct iwarp_link *iwarp)
{
	const uint32_t events = EPOLLRDHUP | (iwarp->stalled ? 0U : EPOLLIN) |
				(iwarp->congested || iwarp->refused ? EPOLLOUT : 0U);

	soft_watch(&iwarp->link, iwarp->armed ? events : 0);
}

static void arm(struct soft_link *link, bool armed)
{
	iwarp_link_of(link)->armed = armed;
	iwarp_update_watch(iwarp_link_of(link));
}

static void ready(struct soft_link *link, uint32_t events)
{
	iwarp_link_of(link)->hung_up |= !!(events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR));
}

/* The kernel has its own copy of all that was taken. */
static bool recall(DAPL_UNUSED struct soft_link *link, DAPL_UNUSED uint32_t key)
{
	return true;
}

static void trim(struct soft_link *link)
{
	const struct iwarp_link *const iwarp = iwarp_link_of(link);

	if (!iwarp_buffered(&iwarp->input) && !iwarp_buffered(&iwarp->output))
		soft_advise(iwarp->input.bytes, BUFFERS_SIZE, MADV_DONTNEED);
}

static void destroy(struct soft_link *link)
{
	struct iwarp_link *const iwarp = iwarp_link_of(link);
	const struct linger reset = { .l_onoff = 1 };
	int unsent = 0;

	/* All this was flushed, and a peer that has stopped reading would never get to the FIN. */
	if (link->peer_is_ours && ioctl(link->fd, SIOCOUTQNSD, &unsent) == 0 &&
	    unsent > (int)IWARP_MAX_PAYLOAD)
		setsockopt(link->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	iwarp_stop_vigil(iwarp);
	dapl_socket_close(link->fd);
	munmap(iwarp->input.bytes, BUFFERS_SIZE);
	free(iwarp);
}

static const struct soft_link_ops iwarp_ops = {
	.poll = iwarp_poll,
	.transmit = iwarp_transmit,
	.flush = iwarp_flush,
	.arm = arm,
	.ready = ready,
	.terminate = iwarp_terminate,
	.recall = recall,
	.trim = trim,
	.destroy = destroy,
};

/* Within one host there is no network to model, and pacing algorithms cost time on every segment.
 */
static void simplify_if_local(int fd)
{
	union dapl_address here = {}, there = {};
	socklen_t size = sizeof(here), other_size = sizeof(there);

	if (getsockname(fd, &here.any, &size) || getpeername(fd, &there.any, &other_size))
		return;
	there = dapl_address_with_port(&there, dapl_address_port(&here));
	if (memcmp(&here, &there, size) == 0)
		setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

int iwarp_link_create(int fd, const struct iwarp_terms *terms, struct soft_link **created)
{
	uint8_t *const buffers = mmap(NULL, BUFFERS_SIZE, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffers == MAP_FAILED)
		return errno;

	struct iwarp_link *const iwarp = malloc(sizeof(*iwarp));

	if (!iwarp) {
		munmap(buffers, BUFFERS_SIZE);
		return ENOMEM;
	}
	/* Neighbouring mappings merge, and a huge page would make all their buffers resident. */
	soft_advise(buffers, BUFFERS_SIZE, MADV_NOHUGEPAGE);
	simplify_if_local(fd);
	/* From here on that is the vigil's task. */
	setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){ 0 }, sizeof(int));
	*iwarp = (struct iwarp_link){
		.link = { .ops = &iwarp_ops,
			  .fd = fd,
			  .poll_cost = POLL_COST,
			  .max_reads = MIN(terms->max_reads, (uint32_t)SOFT_MAX_READS),
			  .peer_is_ours = terms->peer_is_ours,
			  .name = &link_name },
		.uses_crc = terms->uses_crc,
		.input.bytes = buffers,
		.output.bytes = buffers + IWARP_BUFFER_SIZE,
	};
	*created = &iwarp->link;
	return 0;
}
