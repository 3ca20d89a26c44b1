/* SPDX-License-Identifier: BSD-2-Clause */
/* One episode: open, let the threads loose, see that all they began comes to its end, and close. */
#include <unistd.h>

#include "model.h"

enum {
	SETTLE_SECONDS = 60
};

pthread_mutex_t model_lock = PTHREAD_MUTEX_INITIALIZER;
struct side sides[2];

struct worker {
	pthread_t thread;
	uint64_t first_seed;
	uint32_t steps;
};

static void open_side(struct side *side, char *ia_name)
{
	static const DAT_EVD_FLAGS streams[EVDS] = { [CR_EVD] = DAT_EVD_CR_FLAG,
						     [CONNECTION_EVD] = DAT_EVD_CONNECTION_FLAG,
						     [DTO_EVD] = DAT_EVD_DTO_FLAG,
						     [SECOND_DTO_EVD] = DAT_EVD_DTO_FLAG };
	DAT_SRQ_ATTR shared = { .max_recv_dtos = SRQ_DEPTH, .max_recv_iov = MAX_SEGMENTS };

	for (enum evd_role role = ASYNC_EVD; role < EVDS; role++) {
		struct evd *const evd = &side->evds[role];

		*evd = (struct evd){ .least_length = role >= DTO_EVD ? DTO_EVD_LENGTH : EVD_LENGTH,
				     .taking = PTHREAD_MUTEX_INITIALIZER,
				     .side = side };
		if (role == ASYNC_EVD)
			CHECK_OK(dat_ia_open(ia_name, evd->least_length, &evd->handle, &side->ia));
		else
			CHECK_OK(dat_evd_create(side->ia, evd->least_length, NULL, streams[role],
						&evd->handle));
	}
	CHECK_OK(dat_ia_query(side->ia, NULL, DAT_IA_FIELD_ALL, &side->attributes, 0, NULL));
	CHECK_OK(dat_pz_create(side->ia, &side->pz));
	CHECK_OK(dat_srq_create(side->ia, side->pz, &shared, &side->srq));
	register_memory(side);
	pthread_mutex_init(&side->listening, NULL);
	toggle_listener(side, 0);
}

static bool take_all_events(void)
{
	bool took = false;

	for (struct side *side = sides; side < sides + 2; side++)
		for (struct evd *evd = side->evds; evd < side->evds + EVDS; evd++)
			while (take_event(evd, 0))
				took = true;
	return took;
}

/* A graceful close is refused if the library still counts any object. */
static void close_side(struct side *side)
{
	DAT_SRQ_PARAM shared;

	CHECK_OK(dat_srq_query(side->srq, DAT_SRQ_FIELD_ALL, &shared));
	CHECK(shared.outstanding_dto_count == (DAT_COUNT)side->shared_receives);
	CHECK_OK(dat_srq_free(side->srq));
	while (side->request_count)
		reject_request(side);
	for (enum evd_role role = CR_EVD; role < EVDS; role++)
		CHECK_OK(dat_evd_free(side->evds[role].handle));
	free_memory(side);
	CHECK_OK(dat_pz_free(side->pz));
	CHECK_OK(dat_ia_close(side->ia, DAT_CLOSE_GRACEFUL_FLAG));
}

static void *work(void *argument)
{
	const struct worker *const worker = argument;

	for (uint32_t i = 0; i < worker->steps; i++)
		take_step(worker->first_seed + i);
	return NULL;
}

static bool is_at_rest(const struct life *life)
{
	return !life->attempted || life->over ||
	       (life->established && !may_end(life) && !life->requests.outstanding &&
		TAILQ_EMPTY(&life->messages));
}

/* Gives an endpoint what its peer's messages and its own suppressed requests are waiting for. */
static void help(struct endpoint *endpoint)
{
	const struct life *const life = endpoint->life;

	if (!life || !life->established || life->over)
		return;

	const struct post *const last = TAILQ_LAST(&life->requests.posts, post_list);

	if (last && last->suppressed)
		post_marker(endpoint);
	if (!TAILQ_EMPTY(&life->peer->messages) &&
	    !(life->uses_srq ? life->side->shared_receives : life->receives.outstanding))
		post_receive(endpoint);
}

/* Nothing may hang: each attempt ends, each ending is noticed, and the other connections drain. */
static void settle(void)
{
	const uint64_t deadline = now_us() + SETTLE_SECONDS * UINT64_C(1000000);

	for (const struct life *life = lives; life < lives + life_count;) {
		if (is_at_rest(life)) {
			life++;
			continue;
		}
		CHECK_ON(life, now_us() < deadline);
		for (size_t i = 0; i < ENDPOINTS; i++) {
			reject_request(&sides[i % 2]);
			help(&endpoints[i]);
		}
		if (!take_all_events())
			usleep(1000);
	}
}

void run_episode(const struct plan *plan, uint64_t seed)
{
	/* In a cell or inline, in one frame, in several, and copied between processes. */
	static const uint32_t lengths[] = { 40, 3000, 3000, 40000, 200000 };
	struct worker workers[MAX_THREADS];

	seed_random(seed);
	max_length = lengths[random_below(ARRAY_SIZE(lengths))];
	prepare_posts(plan->threads * plan->steps);
	for (size_t i = 0; i < 2; i++)
		open_side(&sides[i], plan->ia_names[i]);
	for (size_t i = 0; i < ENDPOINTS; i++)
		endpoints[i] = (struct endpoint){ .existence = PTHREAD_RWLOCK_INITIALIZER,
						  .connecting = PTHREAD_MUTEX_INITIALIZER,
						  .requesting = PTHREAD_MUTEX_INITIALIZER,
						  .receiving = PTHREAD_MUTEX_INITIALIZER };

	for (uint32_t i = 0; i < plan->threads; i++) {
		workers[i] = (struct worker){ .first_seed = (seed * MAX_THREADS + i) << 24,
					      .steps = plan->steps };
		CHECK(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (uint32_t i = 0; i < plan->threads; i++)
		pthread_join(workers[i].thread, NULL);
	settle();

	for (size_t i = 0; i < ENDPOINTS; i++)
		free_endpoint(&endpoints[i]);
	for (size_t i = 0; i < 4; i++)
		if (sides[i / 2].psps[i % 2])
			toggle_listener(&sides[i / 2], i % 2);
	take_all_events();
	for (struct life *life = lives; life < lives + life_count; life++) {
		CHECK_ON(life, life->over == life->attempted);
		check_all_completed(life);
	}
	for (size_t i = 0; i < 2; i++)
		close_side(&sides[i]);
}
