/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Notices a host that has died with data in flight, when TCP sends no keepalives. TCP_USER_TIMEOUT
 * would also give up a living peer whose window stays shut, as it does while a send awaits its
 * receive.
 */
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "dapl/log.h"
#include "soft/iwarp/iwarp.h"

enum {
	CHECKS_PER_TIMEOUT = 8,
	/* Probes of a shut window grow two minutes apart, so silence alone means nothing. */
	UNANSWERED_PROBES = 3
};

static uint64_t timeout_of(const struct iwarp_vigil *vigil)
{
	return vigil->device->settings.peer_timeout_s * DAPL_SECOND;
}

static void schedule(struct iwarp_vigil *vigil)
{
	dapl_reactor_start_timer(&vigil->device->reactor, &vigil->timer,
				 dapl_now() + timeout_of(vigil) / CHECKS_PER_TIMEOUT);
}

static bool is_silent(int fd, uint64_t timeout)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
	       (info.tcpi_retransmits || info.tcpi_probes >= UNANSWERED_PROBES) &&
	       info.tcpi_last_ack_recv * DAPL_MILLISECOND >= timeout;
}

static void check(struct dapl_timer *timer)
{
	struct iwarp_link *const iwarp = container_of(timer, struct iwarp_link, vigil.timer);
	struct iwarp_vigil *const vigil = &iwarp->vigil;
	struct dapl_qp *const qp = iwarp->link.qp;
	int unacknowledged = 0;

	soft_lock(qp->nic);
	ioctl(iwarp->link.fd, SIOCOUTQ, &unacknowledged);
	if (!unacknowledged || !soft_is_running(qp)) {
		vigil->kept = false;
	} else if (is_silent(iwarp->link.fd, timeout_of(vigil))) {
		dapl_report(ETIMEDOUT, "lost %s", dapl_address_text(&qp->connection->peer).text);
		soft_end(qp, DAT_CONNECTION_EVENT_BROKEN);
	} else {
		schedule(vigil);
	}
	soft_unlock(qp->nic);
}

static void begin(struct dapl_task *task)
{
	schedule(container_of(task, struct iwarp_vigil, start));
}

DAPL_COLD void iwarp_start_vigil(struct iwarp_link *iwarp)
{
	struct iwarp_vigil *const vigil = &iwarp->vigil;

	vigil->kept = true;
	vigil->device = iwarp->link.qp->nic->device;
	vigil->start.run = begin;
	vigil->timer.expired = check;
	dapl_reactor_defer(&vigil->device->reactor, &vigil->start);
}

void iwarp_stop_vigil(struct iwarp_link *iwarp)
{
	struct iwarp_vigil *const vigil = &iwarp->vigil;

	if (!vigil->device)
		return;
	dapl_reactor_cancel(&vigil->device->reactor, &vigil->start);
	dapl_reactor_stop_timer(&vigil->device->reactor, &vigil->timer);
}
