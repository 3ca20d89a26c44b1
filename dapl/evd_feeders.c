/* SPDX-License-Identifier: BSD-2-Clause */
/* The work queues that feed an EVD, and the room that they need in its completion queue. */
#include "dapl/ep.h"
#include "dapl/log.h"

/* Two hidden signals and a marker from one request queue may be waiting at once. */
enum {
	HIDDEN_COMPLETIONS_PER_QUEUE = 3
};

/*
 * An overrun ruins a completion queue for all its EPs. So it also has room for what the consumer
 * did not count: the core's own completions, and flushes. The core flushes one work queue at a
 * time, but when probes find a host dead, the device flushes all of its queues at once.
 */
static uint32_t cq_entries(const struct dapl_evd *evd, uint32_t length)
{
	const struct dapl_capabilities *const device = &dapl_device_of(&evd->object)->capabilities;
	const uint32_t most = (uint32_t)device->limits.max_evd_qlen;
	const uint64_t wanted = (uint64_t)length +
				(device->needs_probes ? evd->total_depth : evd->deepest_feeder) +
				(uint64_t)HIDDEN_COMPLETIONS_PER_QUEUE * evd->request_feeders;

	/* Most drivers add one entry, and round up to a power of two. */
	return wanted >= most ? most : MIN(dapl_power_of_two((uint32_t)wanted + 1) - 1, most);
}

int dapl_evd_size_cq(struct dapl_evd *evd, uint32_t length)
{
	const uint32_t entries = cq_entries(evd, length);
	const int error =
		evd->cq ? dapl_cq_reserve(evd->cq, entries)
			: dapl_cq_create(dapl_device_of(&evd->object)->nic, evd, entries, &evd->cq);

	if (!error)
		evd->cq_size = MAX(evd->cq_size, entries);
	return error;
}

bool dapl_evd_allows_probes(struct dapl_evd *evd)
{
	DAPL_GUARD(&evd->lock);
	const bool fits = evd->total_depth + evd->request_feeders <= evd->cq_size;

	if (!fits)
		dapl_report(0, "a completion queue cannot grow to hold all its endpoints' queues, "
			       "so a dead host will not be noticed while they are idle");
	return fits;
}

static void remove_feeder(struct dapl_evd *evd, struct dapl_queue *queue)
{
	DAPL_GUARD(&evd->lock);

	LIST_REMOVE(queue, feeder);
	evd->feeder_count--;
	evd->request_feeders -= queue == &queue->ep->requests;
	evd->solicited_feeders -= queue->solicited_only;
	evd->datagram_feeders -= queue->datagrams;
	evd->total_depth -= queue->counted_depth;
	evd->users--;
}

void dapl_evd_connect_queue(struct dapl_evd *evd, struct dapl_queue *queue, uint32_t qp_number,
			    bool solicited_only)
{
	if (queue->evd)
		remove_feeder(queue->evd, queue);
	queue->evd = evd;
	if (!evd)
		return;

	DAPL_GUARD(&evd->lock);

	queue->qp_number = qp_number;
	queue->solicited_only = solicited_only;
	queue->datagrams = dapl_ep_is_for_datagrams(queue->ep);
	LIST_INSERT_HEAD(&evd->feeders, queue, feeder);
	evd->feeder_count++;
	evd->request_feeders += queue == &queue->ep->requests;
	evd->solicited_feeders += solicited_only;
	evd->datagram_feeders += queue->datagrams;
	evd->deepest_feeder = MAX(evd->deepest_feeder, queue->depth);
	queue->counted_depth = queue->depth;
	evd->total_depth += queue->depth;
	evd->users++;
	/* Headroom is a courtesy: some devices cannot resize. */
	dapl_evd_size_cq(evd, evd->length);
	if (evd->arming != DAPL_DISARMED)
		dapl_evd_arm(evd);
}
