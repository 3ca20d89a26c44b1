/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Every accepted post completes exactly once and in order: with the right bytes or, if the
 * connection may be ending, with a failure that no success follows.
 */
#include <string.h>

#include "model.h"

static void check_result(const struct post *post)
{
	const uint64_t word = first_word_for(post->index);

	if (!post->remote)
		return;
	if (post->kind >= FETCH_ADD)
		CHECK_ON(post->life,
			 first_word(post->local) == word && first_word(post->remote) == word + 1);
	else
		CHECK_ON(post->life, holds(post->local, post->index, post->length) &&
					     holds(post->remote, post->index, post->length));
}

/* The peer may yet execute a request that has failed here, so that one keeps its remote buffer. */
static void succeed(struct post *post)
{
	check_result(post);
	post->succeeded = true;
	if (post->remote && (post->kind != WRITE_WITH_IMMEDIATE || post->received))
		give_back(post->remote);
	retire_post(post);
	totals->succeeded++;
}

/* Those that were passed over in silence have succeeded. */
static void pass_suppressed(struct life *life, const struct post *until)
{
	for (struct post *post; (post = TAILQ_FIRST(&life->requests.posts)) != until;) {
		CHECK_ON(life, post->suppressed && !life->requests.failed);
		succeed(post);
	}
}

/* The sender's oldest message that has not arrived must be this one. */
static void check_arrival(const struct post *receive, const DAT_EVENT *event)
{
	const uint32_t length = event->event_data.dto_completion_event_data.transfered_length;
	const bool has_immediate = event->event_number != DAT_DTO_COMPLETION_EVENT;
	const uint64_t word = first_word(receive->local);
	DAT_IB_EXTENSION_EVENT_DATA extension;
	uint32_t index;

	memcpy(&extension, event->event_extension_data, sizeof(extension));
	memcpy(&index, has_immediate ? (const void *)&extension.val.immed.data : &word,
	       sizeof(index));

	struct life *const sender = receive->life ? receive->life->peer : post_at(index)->life;

	CHECK_ON(receive->life, sender && sender->peer);
	CHECK_ON(sender, sender->peer->side == receive->local->side);
	CHECK_ON(sender, sender->peer->uses_srq == !receive->life);

	struct post *const message = TAILQ_FIRST(&sender->messages);

	CHECK_ON(sender, message && length == message->length);
	CHECK_ON(sender, has_immediate == (message->kind == WRITE_WITH_IMMEDIATE));
	CHECK_ON(sender, holds(receive->local, message->index, has_immediate ? 0 : length));
	CHECK_ON(sender, !has_immediate || index == message->index);
	CHECK_ON(sender, !message->remote || holds(message->remote, message->index, length));
	TAILQ_REMOVE(&sender->messages, message, message_link);
	message->received = true;
	if (message->remote && message->succeeded)
		give_back(message->remote);
}

void check_completion(const struct evd *evd, const DAT_EVENT *event)
{
	const DAT_DTO_COMPLETION_EVENT_DATA *const dto =
		&event->event_data.dto_completion_event_data;
	struct post *const post = post_at(dto->user_cookie.as_64);
	struct life *const life = post->life;
	const bool failed = dto->status != DAT_DTO_SUCCESS;

	CHECK_ON(life, !post->completed);
	CHECK_ON(life, dto->ep_handle == (life ? life->ep : evd->side->srq));
	/* A verbs device may give up on a peer that has gone before its manager hears of it. */
	if (failed && dto->status != DAT_DTO_ERR_TRANSPORT)
		CHECK_ON(life, dto->status == DAT_DTO_ERR_FLUSHED);
	if (life) {
		struct queue *const queue = queue_of(post);

		if (post->kind != RECEIVE)
			pass_suppressed(life, post);
		CHECK_ON(life, evd == queue->evd && post == TAILQ_FIRST(&queue->posts));
		CHECK_ON(life, failed ? may_end(life) : !queue->failed && !post->suppressed);
		queue->failed |= failed;
	}
	if (failed) {
		retire_post(post);
		totals->flushed++;
	} else if (post->kind == RECEIVE) {
		check_arrival(post, event);
		retire_post(post);
		totals->succeeded++;
	} else {
		CHECK_ON(life, dto->transfered_length == post->length);
		succeed(post);
	}
}

void check_all_completed(struct life *life)
{
	const struct post *message;

	pass_suppressed(life, NULL);
	CHECK_ON(life, TAILQ_EMPTY(&life->receives.posts));
	TAILQ_FOREACH(message, &life->messages, message_link)
		CHECK_ON(life, !message->succeeded);
}
