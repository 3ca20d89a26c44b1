/* SPDX-License-Identifier: BSD-2-Clause */
/* Completion queues and their notifications. Asking an empty one is what drives the engine. */
#include "soft/cq.h"

#include <sched.h>
#include <sys/mman.h>

#include "dapl/sleep.h"
#include "soft/progress.h"
#include "soft/syscalls.h"

static size_t size_of(uint32_t capacity)
{
	return capacity * sizeof(struct dapl_completion);
}

/* Not realloc: MPI may hold its allocator's lock while it waits for the engine's. */
static bool allocate(struct soft_completions *array, uint32_t capacity)
{
	void *const entries = array->entries ? soft_remap(array->entries, size_of(array->capacity),
							  size_of(capacity))
					     : mmap(NULL, size_of(capacity), PROT_READ | PROT_WRITE,
						    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (entries != MAP_FAILED)
		*array = (struct soft_completions){ entries, capacity };
	return entries != MAP_FAILED;
}

static void release(const struct soft_completions *array)
{
	if (array->entries)
		munmap(array->entries, size_of(array->capacity));
}

static void report_overrun(struct dapl_task *task)
{
	dapl_evd_overran(container_of(task, struct dapl_cq, overrun)->evd);
}

/* The work that is outstanding bounds it, so it overruns only when memory runs out. */
DAPL_COLD bool soft_cq_grow(struct dapl_cq *cq)
{
	if (allocate(&cq->pending, 2 * cq->pending.capacity))
		return true;
	dapl_reactor_defer(&cq->nic->device->reactor, &cq->overrun);
	return false;
}

int dapl_cq_create(struct dapl_nic *nic, struct dapl_evd *evd, uint32_t entries,
		   struct dapl_cq **created)
{
	struct dapl_cq *const cq = calloc(1, sizeof(*cq));

	if (!cq)
		return ENOMEM;
	cq->nic = nic;
	cq->evd = evd;
	cq->overrun.run = report_overrun;
	if (!allocate(&cq->stock, entries) || !allocate(&cq->pending, entries)) {
		dapl_cq_destroy(cq);
		return ENOMEM;
	}
	*created = cq;
	return 0;
}

static void unlist(struct dapl_cq *cq)
{
	if (cq->listed)
		TAILQ_REMOVE(&cq->nic->notified, cq, link);
	cq->listed = false;
}

void dapl_cq_destroy(struct dapl_cq *cq)
{
	soft_lock(cq->nic);
	unlist(cq);
	soft_unlock(cq->nic);
	while (cq->deliveries)
		sched_yield();
	dapl_reactor_cancel(&cq->nic->device->reactor, &cq->overrun);
	release(&cq->stock);
	release(&cq->pending);
	free(cq);
}

/* It grows by itself. */
int dapl_cq_reserve(DAPL_UNUSED struct dapl_cq *cq, DAPL_UNUSED uint32_t entries)
{
	return 0;
}

bool dapl_cq_is_stocked(const struct dapl_cq *cq)
{
	return cq->next != cq->end;
}

bool dapl_cq_restock(struct dapl_cq *cq)
{
	struct dapl_nic *const nic = cq->nic;
	bool should_yield = false;

	soft_lock(nic);
	if (!cq->pending_count) {
		/* The caller takes what this pass finds, so only a CNO need be told of it. */
		const bool muted = cq->armed && !cq->watched;

		cq->armed ^= muted;
		should_yield = soft_consumer_pass(nic);
		cq->armed |= muted;
	}

	const uint32_t count = cq->pending_count;

	if (count) {
		const struct soft_completions spent = cq->stock;

		cq->stock = cq->pending;
		cq->pending = spent;
		cq->pending_count = 0;
		cq->next = cq->stock.entries;
		cq->end = cq->next + count;
	}
	if (unlikely(should_yield))
		soft_unlock_and_yield(nic);
	else
		soft_unlock(nic);
	return count;
}

bool dapl_cq_peek(const struct dapl_cq *cq, const struct dapl_work **work)
{
	*work = cq->next->work;
	return cq->next->status == DAT_DTO_SUCCESS && cq->next->arrival == DAPL_PLAIN;
}

struct dapl_completion dapl_cq_take(struct dapl_cq *cq)
{
	return *cq->next++;
}

int dapl_cq_arm(struct dapl_cq *cq, bool solicited_only)
{
	DAPL_GUARD(&cq->nic->lock);

	cq->armed = true;
	cq->solicited_only = solicited_only;
	return 0;
}

DAPL_NOINLINE void soft_cq_notify(struct dapl_cq *cq)
{
	cq->armed = false;
	if (!cq->listed)
		TAILQ_INSERT_TAIL(&cq->nic->notified, cq, link);
	cq->listed = true;
}

DAPL_NOINLINE void soft_update_bell(struct dapl_nic *nic)
{
	nic->ringing = !nic->ringing;
	if (nic->ringing)
		dapl_bell_ring(nic->bell.fd);
	else
		dapl_bell_silence(nic->bell.fd);
}

bool soft_deliver_and_unlock(struct dapl_nic *nic)
{
	struct dapl_cq *batch[DAPL_REACTOR_BATCH];
	size_t count = 0;

	for (; count < ARRAY_SIZE(batch) && !TAILQ_EMPTY(&nic->notified); count++) {
		batch[count] = TAILQ_FIRST(&nic->notified);
		unlist(batch[count]);
		batch[count]->deliveries++;
	}
	soft_unlock(nic);
	for (size_t i = 0; i < count; i++) {
		dapl_evd_notified(batch[i]->evd);
		batch[i]->deliveries--;
	}
	return count;
}

int dapl_cq_prepare_to_sleep(struct dapl_cq *cq)
{
	return soft_prepare_to_sleep(cq->nic) ? cq->nic->links.fd : -1;
}

void dapl_cq_deliver(struct dapl_cq *cq)
{
	soft_lock(cq->nic);
	cq->nic->passes_until_look = 0;
	soft_consumer_pass(cq->nic);
	soft_deliver_and_unlock(cq->nic);
}

static void deliver_in_reactor(struct dapl_watch *bell)
{
	struct dapl_nic *const nic = container_of(bell, struct dapl_nic, bell);

	soft_lock(nic);
	soft_deliver_and_unlock(nic);
}

static void set_watched(struct dapl_cq *cq, bool watched)
{
	DAPL_GUARD(&cq->nic->lock);

	cq->watched = watched;
}

int dapl_cq_watch(struct dapl_cq *cq)
{
	struct dapl_nic *const nic = cq->nic;

	nic->bell.ready = deliver_in_reactor;

	const int error = dapl_reactor_watch(&nic->device->reactor, &nic->bell, EPOLLIN);

	nic->bell_watchers += !error;
	set_watched(cq, !error);
	return error;
}

void dapl_cq_unwatch(struct dapl_cq *cq)
{
	set_watched(cq, false);
	if (!--cq->nic->bell_watchers)
		dapl_reactor_unwatch(&cq->nic->device->reactor, &cq->nic->bell);
}
