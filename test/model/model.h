/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The model of one episode: two IAs, a few endpoints on each, and threads that call on any of them.
 *
 * The model's records belong to one lock, which is never held across a call of the library. A
 * record is made before the call that it describes, because another thread may see the result
 * first.
 */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/queue.h>

#include <dat2/udat.h>

#include <dat2/dat_ib_extensions.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, NULL))
#define CHECK_ON(life, condition) \
	((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, life))
#define CHECK_OK(call) check_status(__FILE__, __LINE__, #call, call)

enum {
	ENDPOINTS = 8, /* the even ones on side 0 */
	MAX_LIVES = 400,
	MAX_THREADS = 64,
	MAX_DEPTH = 16,
	SRQ_DEPTH = 24,
	MAX_SEGMENTS = 3,
	/* Room for all that can be outstanding, so no resize above it overflows an EVD. */
	DTO_EVD_LENGTH = 256,
	EVD_LENGTH = 2 * MAX_LIVES,
};

struct buffer {
	uint8_t *bytes;
	uint32_t size;
	struct side *side;
	STAILQ_ENTRY(buffer) link;
};

enum kind {
	SEND,
	WRITE,
	WRITE_WITH_IMMEDIATE,
	READ,
	FETCH_ADD,
	COMPARE_SWAP,
	RECEIVE
};

/* Its index is its cookie, and decides its data. */
struct post {
	uint32_t index;
	enum kind kind;
	uint32_t length;
	bool suppressed, completed, succeeded, received;
	struct life *life; /* null on an SRQ */
	struct buffer *local, *remote;
	TAILQ_ENTRY(post) link, message_link;
};

struct queue {
	TAILQ_HEAD(post_list, post) posts;
	uint32_t outstanding, depth;
	bool failed;
	struct evd *evd;
};

/* An endpoint from its creation or reset to its next reset or its freeing. */
struct life {
	uint32_t index;
	DAT_EP_HANDLE ep;
	struct side *side;
	bool uses_srq;
	struct queue requests, receives;
	/* Its sends and immediates that no receive has shown yet. */
	TAILQ_HEAD(, post) messages;

	struct life *peer;
	bool attempted, active, requested, rejected, established, over;
	uint64_t timeout_at; /* 0 for never */
	bool may_be_refused;
	bool told_to_end, retired;
};

struct endpoint {
	/* Held for writing to create, reset or free it. The rest keep calls in the model's order.
	 */
	pthread_rwlock_t existence;
	pthread_mutex_t connecting, requesting, receiving;
	struct life *life; /* null if it is freed */
};

struct evd {
	DAT_EVD_HANDLE handle;
	DAT_COUNT least_length;
	pthread_mutex_t taking;
	struct side *side;
};

enum evd_role {
	ASYNC_EVD,
	CR_EVD,
	CONNECTION_EVD,
	DTO_EVD,
	SECOND_DTO_EVD,
	EVDS
};

struct side {
	DAT_IA_HANDLE ia;
	DAT_IA_ATTR attributes;
	DAT_PZ_HANDLE pz;
	struct evd evds[EVDS];
	DAT_SRQ_HANDLE srq;
	uint32_t shared_receives;

	/* The first listens throughout, and the second comes and goes. */
	DAT_PSP_HANDLE psps[2];
	pthread_mutex_t listening;
	struct request {
		DAT_CR_HANDLE cr;
		struct life *requester;
	} requests[MAX_LIVES];
	uint32_t request_count;

	DAT_LMR_HANDLE lmr;
	DAT_LMR_CONTEXT lmr_context;
	DAT_RMR_CONTEXT rmr_context;
	STAILQ_HEAD(, buffer) free_buffers;
	uint32_t free_count;
};

struct totals {
	uint64_t attempts, established, succeeded, flushed;
};

extern pthread_mutex_t model_lock;
extern struct side sides[2];
extern struct endpoint endpoints[ENDPOINTS];
extern struct life lives[MAX_LIVES];
extern uint32_t life_count;
extern uint32_t max_length;
extern struct totals *totals;

static inline struct side *other_side(const struct side *side)
{
	return &sides[side == sides];
}

static inline struct queue *queue_of(const struct post *post)
{
	return post->kind == RECEIVE ? &post->life->receives : &post->life->requests;
}

static inline void unlock_at_exit(pthread_mutex_t *const *mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds the mutex to the end of the enclosing block. */
#define GUARD(mutex) \
	pthread_mutex_t *const guarded __attribute__((cleanup(unlock_at_exit))) = (mutex); \
	pthread_mutex_lock(guarded)

/* support.c */

_Noreturn void fail(const char *file, int line, const char *what, const struct life *life);
void check_status(const char *file, int line, const char *call, DAT_RETURN status);
uint64_t now_us(void);
/* Each thread has a sequence of its own. */
void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);

/* memory.c. Taking and giving back hold the model's lock. */

void register_memory(struct side *side);
void free_memory(struct side *side);
struct buffer *take_buffer(struct side *side, uint32_t size);
void give_back(struct buffer *buffer);
void fill(const struct buffer *buffer, uint32_t index);
bool holds(const struct buffer *buffer, uint32_t index, uint32_t length);
bool is_blank(const struct buffer *buffer, uint32_t from);
uint64_t first_word(const struct buffer *buffer);
uint64_t first_word_for(uint32_t index);

/* endpoints.c and connections.c. The caller holds the endpoint's existence. */

void create_endpoint(struct endpoint *endpoint);
void reset_endpoint(struct endpoint *endpoint);
void free_endpoint(struct endpoint *endpoint);
void connect_endpoint(struct endpoint *endpoint);
void disconnect_endpoint(struct endpoint *endpoint);
void accept_request(struct endpoint *endpoint);
void reject_request(struct side *side);
void toggle_listener(struct side *side, size_t which);
/* These hold the model's lock. */
bool may_end(const struct life *life);
void check_request(struct side *side, DAT_CR_HANDLE cr, const DAT_CR_PARAM *parameters);
void check_connection_event(const struct side *side, const DAT_EVENT *event);

/* posts.c */

void prepare_posts(uint32_t limit);
void post_any_request(struct endpoint *endpoint);
/* A signalled empty write, whose completion shows that all before it are done. */
void post_marker(struct endpoint *endpoint);
void post_receive(struct endpoint *endpoint);
/* These hold the model's lock. */
struct post *post_at(uint64_t index);
void retire_post(struct post *post);

/* completions.c. These hold the model's lock. */

void check_completion(const struct evd *evd, const DAT_EVENT *event);
/* Once every event has been taken. */
void check_all_completed(struct life *life);

/* episode.c */

struct plan {
	char *ia_names[2];
	uint32_t threads, steps;
};

void run_episode(const struct plan *plan, uint64_t seed);

/* steps.c */

/* Each has its own seed, so that what one finds does not change what the next one tries. */
void take_step(uint64_t seed);
/* False if there was none. */
bool take_event(struct evd *evd, DAT_TIMEOUT timeout);

#endif
