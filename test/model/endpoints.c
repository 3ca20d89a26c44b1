/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates, resets and frees endpoints, whatever state they are in. */
#include "model.h"

struct endpoint endpoints[ENDPOINTS];
struct life lives[MAX_LIVES];
uint32_t life_count;

static struct queue empty_queue(struct queue *place, const struct queue *like)
{
	return (struct queue){ .posts = TAILQ_HEAD_INITIALIZER(place->posts),
			       .depth = like->depth,
			       .evd = like->evd };
}

static void begin_life(struct endpoint *endpoint, const struct life *like)
{
	GUARD(&model_lock);
	struct life *const life = &lives[life_count];

	if (endpoint->life)
		endpoint->life->retired = true;
	*life = (struct life){ .index = life_count++,
			       .ep = like->ep,
			       .side = like->side,
			       .uses_srq = like->uses_srq,
			       .requests = empty_queue(&life->requests, &like->requests),
			       .receives = empty_queue(&life->receives, &like->receives),
			       .messages = TAILQ_HEAD_INITIALIZER(life->messages) };
	endpoint->life = life;
}

/* Every endpoint may be about to begin one. */
static bool has_lives_left(void)
{
	GUARD(&model_lock);

	return life_count + ENDPOINTS <= MAX_LIVES;
}

static struct queue random_queue(struct side *side)
{
	const uint32_t depth = 1 + random_below(MAX_DEPTH);

	return (struct queue){ .depth = depth, .evd = &side->evds[DTO_EVD + random_below(2)] };
}

void create_endpoint(struct endpoint *endpoint)
{
	struct side *const side = &sides[(endpoint - endpoints) % 2];
	struct life life = { .side = side, .uses_srq = !random_below(4) };

	life.requests = random_queue(side);
	life.receives = random_queue(side);

	DAT_EVD_HANDLE receive_evd = life.receives.evd->handle;
	DAT_EVD_HANDLE request_evd = life.requests.evd->handle;
	DAT_EVD_HANDLE connect_evd = side->evds[CONNECTION_EVD].handle;
	const DAT_EP_ATTR attributes = { .service_type = DAT_SERVICE_TYPE_RC,
					 .max_message_size = max_length,
					 .max_rdma_size = max_length,
					 .max_recv_dtos = (DAT_COUNT)life.receives.depth,
					 .max_request_dtos = (DAT_COUNT)life.requests.depth,
					 .max_recv_iov = MAX_SEGMENTS,
					 .max_request_iov = MAX_SEGMENTS,
					 .max_rdma_read_in = 4,
					 .max_rdma_read_out = 4 };

	if (endpoint->life || !has_lives_left())
		return;
	if (life.uses_srq)
		CHECK_OK(dat_ep_create_with_srq(side->ia, side->pz, receive_evd, request_evd,
						connect_evd, side->srq, &attributes, &life.ep));
	else
		CHECK_OK(dat_ep_create(side->ia, side->pz, receive_evd, request_evd, connect_evd,
				       &attributes, &life.ep));
	begin_life(endpoint, &life);
}

/* Only an endpoint whose connection has ended begins anew. */
void reset_endpoint(struct endpoint *endpoint)
{
	const struct life *const life = endpoint->life;

	if (!life || !has_lives_left())
		return;
	pthread_mutex_lock(&model_lock);
	const bool must_succeed = life->over || !life->attempted;

	pthread_mutex_unlock(&model_lock);

	const DAT_RETURN status = dat_ep_reset(life->ep);

	CHECK_ON(life, !status || (DAT_GET_TYPE(status) == DAT_INVALID_STATE && !must_succeed));
	if (!status && life->attempted)
		begin_life(endpoint, life);
}

void free_endpoint(struct endpoint *endpoint)
{
	struct life *const life = endpoint->life;

	if (!life)
		return;
	pthread_mutex_lock(&model_lock);
	life->told_to_end = life->retired = true;
	pthread_mutex_unlock(&model_lock);
	CHECK_OK(dat_ep_free(life->ep));
	endpoint->life = NULL;
}
