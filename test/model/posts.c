/* SPDX-License-Identifier: BSD-2-Clause */
/* Posts work of every kind, at any moment. A post is refused only for a reason that holds. */
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum {
	/* For those that are needed to bring the episode to its end. */
	SPARE_POSTS = 1 << 16
};

uint32_t max_length;

static struct post *posts;
static uint32_t post_count, post_limit;

void prepare_posts(uint32_t limit)
{
	post_limit = limit + SPARE_POSTS;
	posts = calloc(post_limit, sizeof(*posts));
	CHECK(posts);
}

struct post *post_at(uint64_t index)
{
	CHECK(index < post_count);
	return &posts[index];
}

static bool is_message(const struct post *post)
{
	return post->kind == SEND || post->kind == WRITE_WITH_IMMEDIATE;
}

void retire_post(struct post *post)
{
	post->completed = true;
	if (post->life) {
		TAILQ_REMOVE(&queue_of(post)->posts, post, link);
		queue_of(post)->outstanding--;
	} else {
		post->local->side->shared_receives--;
	}
	if (post->local)
		give_back(post->local);
}

static bool take_buffers(struct side *side, struct post *post)
{
	const bool is_remote = post->kind != SEND && post->kind != RECEIVE;
	/* An endpoint can always have one receive, or its peer's messages might wait for ever. */
	const bool is_vital =
		post->kind == RECEIVE &&
		!(post->life ? post->life->receives.outstanding : side->shared_receives);
	const uint32_t reserve = is_vital ? 0 : 2 * ENDPOINTS;

	if (is_remote && !post->length)
		return true;
	if (side->free_count <= reserve || (is_remote && other_side(side)->free_count <= reserve))
		return false;
	post->local = take_buffer(side, post->length);
	if (is_remote)
		post->remote = take_buffer(other_side(side), post->length);
	if (post->kind != RECEIVE)
		fill(post->kind >= READ ? post->remote : post->local, post->index);
	return true;
}

/* What the model knew before the call, which is never ahead of the library. */
struct outlook {
	struct post *post; /* null if memory is short */
	bool may_be_full, was_established;
};

static struct outlook record(struct side *side, struct post wanted)
{
	GUARD(&model_lock);
	struct life *const life = wanted.life;
	struct outlook outlook = { .post = &posts[post_count] };

	CHECK(post_count < post_limit);
	/* On an SRQ, nothing but its data tells whose message it is. */
	if (wanted.kind == SEND && (!life->peer || life->peer->uses_srq))
		wanted.length = MAX(wanted.length, sizeof(wanted.index));
	wanted.index = post_count;
	if (!take_buffers(side, &wanted))
		return (struct outlook){};
	posts[post_count++] = wanted;
	if (!life) {
		/* Other threads post to it and resize it meanwhile. */
		outlook.may_be_full = true;
		side->shared_receives++;
		return outlook;
	}

	struct queue *const queue = queue_of(&wanted);

	outlook.may_be_full = queue->outstanding++ >= queue->depth;
	outlook.was_established = life->established;
	TAILQ_INSERT_TAIL(&queue->posts, outlook.post, link);
	if (is_message(&wanted))
		TAILQ_INSERT_TAIL(&life->messages, outlook.post, message_link);
	return outlook;
}

static void take_status(struct outlook outlook, DAT_RETURN status)
{
	struct post *const post = outlook.post;
	struct life *const life = post->life;

	if (status == DAT_SUCCESS)
		return;

	GUARD(&model_lock);

	if (DAT_GET_TYPE(status) == DAT_INSUFFICIENT_RESOURCES)
		CHECK_ON(life, outlook.may_be_full || may_end(life));
	else if (DAT_GET_TYPE(status) == DAT_INVALID_STATE && post->kind != RECEIVE)
		CHECK_ON(life, !outlook.was_established || life->told_to_end);
	else
		CHECK_OK(status);
	CHECK_ON(life, !post->completed);
	if (is_message(post))
		TAILQ_REMOVE(&life->messages, post, message_link);
	if (post->remote)
		give_back(post->remote);
	retire_post(post);
}

/* Cuts the local buffer at random places, and returns the number of segments. */
static DAT_COUNT cut(const struct post *post, DAT_LMR_TRIPLET segments[MAX_SEGMENTS])
{
	const bool is_whole =
		post->kind == FETCH_ADD || post->kind == COMPARE_SWAP || random_below(2);
	DAT_COUNT count = 0;

	for (uint32_t done = 0, size; done < post->length; done += size) {
		size = post->length - done;
		if (!is_whole && count < MAX_SEGMENTS - 1)
			size = 1 + random_below(size);
		segments[count++] =
			(DAT_LMR_TRIPLET){ .lmr_context = post->local->side->lmr_context,
					   .virtual_address = (uintptr_t)post->local->bytes + done,
					   .segment_length = size };
	}
	return count;
}

static DAT_RETURN submit(struct side *side, const struct post *post, DAT_COMPLETION_FLAGS flags)
{
	DAT_LMR_TRIPLET segments[MAX_SEGMENTS];
	const DAT_COUNT count = cut(post, segments);
	const DAT_DTO_COOKIE cookie = { .as_64 = post->index };
	const DAT_RMR_TRIPLET remote = {
		.rmr_context = other_side(side)->rmr_context,
		.virtual_address = post->remote ? (uintptr_t)post->remote->bytes : 0,
		.segment_length = post->length,
	};

	if (!post->life)
		return dat_srq_post_recv(side->srq, count, segments, cookie);

	DAT_EP_HANDLE ep = post->life->ep;
	const uint64_t word = first_word_for(post->index);

	switch (post->kind) {
	case SEND:
		return dat_ep_post_send(ep, count, segments, cookie, flags);
	case WRITE:
		return dat_ep_post_rdma_write(ep, count, segments, cookie, &remote, flags);
	case WRITE_WITH_IMMEDIATE:
		return dat_ib_post_rdma_write_immed(ep, count, segments, cookie, &remote,
						    post->index, flags);
	case READ:
		return dat_ep_post_rdma_read(ep, count, segments, cookie, &remote, flags);
	/* Both leave the word one higher. */
	case FETCH_ADD:
		return dat_ib_post_fetch_and_add(ep, 1, segments, cookie, &remote, flags);
	case COMPARE_SWAP:
		return dat_ib_post_cmp_and_swap(ep, word, word + 1, segments, cookie, &remote,
						flags);
	default:
		return dat_ep_post_recv(ep, count, segments, cookie, flags);
	}
}

static void post(struct side *side, struct post wanted, DAT_COMPLETION_FLAGS flags)
{
	const struct outlook outlook = record(side, wanted);

	if (outlook.post)
		take_status(outlook, submit(side, outlook.post, flags));
}

static uint32_t random_length(void)
{
	return random_below(1 + (random_below(3) ? max_length : MIN(max_length, 80)));
}

void post_any_request(struct endpoint *endpoint)
{
	GUARD(&endpoint->requesting);
	struct post wanted = { .life = endpoint->life };
	DAT_COMPLETION_FLAGS flags = DAT_COMPLETION_DEFAULT_FLAG;

	wanted.kind = random_below(3) ? random_below(RECEIVE) : SEND;
	wanted.length = wanted.kind >= FETCH_ADD ? sizeof(uint64_t) : random_length();
	wanted.suppressed = !random_below(3);
	if (wanted.suppressed)
		flags |= DAT_COMPLETION_SUPPRESS_FLAG;
	/* When Soft-RoCE resends a fenced request, it waits for ever for that or a later read. */
	if (!random_below(6) && strncmp(wanted.life->side->attributes.adapter_name, "rxe", 3) != 0)
		flags |= DAT_COMPLETION_BARRIER_FENCE_FLAG;
	if (!random_below(6) && is_message(&wanted))
		flags |= DAT_COMPLETION_SOLICITED_WAIT_FLAG;
	post(wanted.life->side, wanted, flags);
}

void post_marker(struct endpoint *endpoint)
{
	GUARD(&endpoint->requesting);

	post(endpoint->life->side, (struct post){ .life = endpoint->life, .kind = WRITE },
	     DAT_COMPLETION_DEFAULT_FLAG);
}

void post_receive(struct endpoint *endpoint)
{
	GUARD(&endpoint->receiving);
	struct life *const life = endpoint->life;

	post(life->side,
	     (struct post){
		     .life = life->uses_srq ? NULL : life, .kind = RECEIVE, .length = max_length },
	     DAT_COMPLETION_DEFAULT_FLAG);
}
