/* SPDX-License-Identifier: BSD-2-Clause */
/* What a thread may do next, and how likely each thing is. */
#include "model.h"

static void check_event(struct evd *evd, const DAT_EVENT *event)
{
	const enum evd_role role = (enum evd_role)(evd - evd->side->evds);
	DAT_CR_HANDLE cr = event->event_data.cr_arrival_event_data.cr_handle;
	DAT_CR_PARAM request;

	if (role == CR_EVD)
		CHECK_OK(dat_cr_query(cr, DAT_CR_FIELD_ALL, &request));

	GUARD(&model_lock);

	CHECK(event->evd_handle == evd->handle);
	if (role == ASYNC_EVD) /* An endpoint has let go of its SRQ. */
		CHECK(event->event_number == DAT_ASYNC_ERROR_EP_BROKEN);
	else if (role == CR_EVD)
		check_request(evd->side, cr, &request);
	else if (role == CONNECTION_EVD)
		check_connection_event(evd->side, event);
	else
		check_completion(evd, event);
}

/* One thread at a time, or the model could not tell the order of the events. */
bool take_event(struct evd *evd, DAT_TIMEOUT timeout)
{
	DAT_EVENT event;
	DAT_COUNT more;

	if (pthread_mutex_trylock(&evd->taking))
		return false;

	const DAT_RETURN status =
		timeout ? dat_evd_wait(evd->handle, timeout, 1 + !random_below(4), &event, &more)
			: dat_evd_dequeue(evd->handle, &event);

	if (status == DAT_SUCCESS)
		check_event(evd, &event);
	else if (DAT_GET_TYPE(status) != (timeout ? DAT_TIMEOUT_EXPIRED : DAT_QUEUE_EMPTY))
		CHECK_OK(status);
	pthread_mutex_unlock(&evd->taking);
	return status == DAT_SUCCESS;
}

static void dequeue(struct side *side)
{
	struct evd *const evd = &side->evds[random_below(EVDS)];

	for (uint32_t count = 1 + random_below(16); count && take_event(evd, 0);)
		count--;
}

static void await_event(struct side *side)
{
	struct evd *const evd = &side->evds[random_below(EVDS)];

	/* Now and then for long enough that the library's own thread takes over. */
	take_event(evd, 1 + random_below(random_below(20) ? 200 : 5000));
}

/* Either is refused if it would leave too little room for what is there. */
static void resize(struct side *side)
{
	const struct evd *const evd = &side->evds[random_below(EVDS)];
	const DAT_COUNT length = evd->least_length + (DAT_COUNT)random_below(EVD_LENGTH);
	const DAT_RETURN status =
		random_below(3) ? dat_evd_resize(evd->handle, length)
				: dat_srq_resize(side->srq, 1 + (DAT_COUNT)random_below(SRQ_DEPTH));

	if (DAT_GET_TYPE(status) != DAT_INVALID_STATE)
		CHECK_OK(status);
}

static void toggle_second_listener(struct side *side)
{
	toggle_listener(side, 1);
}

static const struct step {
	uint32_t weight;
	void (*on_side)(struct side *side);
	void (*on_life)(struct endpoint *endpoint);
	void (*alone)(struct endpoint *endpoint);
} steps[] = {
	{ 300, .on_life = post_any_request },
	{ 130, .on_life = post_receive },
	{ 6, .on_life = connect_endpoint },
	{ 60, .on_life = accept_request },
	{ 4, .on_life = disconnect_endpoint },
	{ 30, .alone = create_endpoint },
	{ 30, .alone = reset_endpoint },
	{ 2, .alone = free_endpoint },
	{ 300, .on_side = dequeue },
	{ 60, .on_side = await_event },
	{ 8, .on_side = resize },
	{ 3, .on_side = reject_request },
	{ 4, .on_side = toggle_second_listener },
};

static const struct step *choose_step(void)
{
	const struct step *step = steps;
	uint32_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		total += steps[i].weight;
	for (uint32_t choice = random_below(total); choice >= step->weight; step++)
		choice -= step->weight;
	return step;
}

void take_step(uint64_t seed)
{
	seed_random(seed);

	const struct step *const step = choose_step();
	const uint32_t index = random_below(ENDPOINTS);
	struct endpoint *const endpoint = &endpoints[index];

	if (step->on_side) {
		step->on_side(&sides[index % 2]);
		return;
	}
	if (step->alone) {
		pthread_rwlock_wrlock(&endpoint->existence);
		step->alone(endpoint);
	} else {
		pthread_rwlock_rdlock(&endpoint->existence);
		if (endpoint->life)
			step->on_life(endpoint);
	}
	pthread_rwlock_unlock(&endpoint->existence);
}
