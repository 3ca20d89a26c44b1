/* SPDX-License-Identifier: BSD-2-Clause */
/* A shared segment that the peer fills as it likes, through the real reader. */
#include "soft/shm/shm.h"

#include <sys/uio.h>
#include <unistd.h>

#include "consumer.h"

enum option {
	BY_ADDRESS = 1, /* the peer takes offers, and seeds make them */
	KERNEL_REFUSES = 2
};

enum link_step {
	PUT_CELL,  /* all of the next one but its stamp */
	SCRIBBLE,  /* which word of the segment, in two bytes, and its value */
	CONSUME,   /* all our cells; and a count of executed requests */
	MISBEHAVE, /* an index into the errors, and the grant state that a copy finds */
	GRANT	   /* a struct shm_grant, to us */
};

enum {
	CELL_CONTENTS = sizeof(struct shm_cell) - offsetof(struct shm_cell, frame),
	END_WORDS = 2 * sizeof(struct shm_end) / sizeof(uint32_t),
	CELL_WORDS = sizeof(struct shm_cell) * 2 * SHM_CELLS / sizeof(uint32_t),
};

static const int errors[] = { 0, EPERM, ESRCH, EFAULT };

/* Apart from the segment, so that ASan sees an access that strays from one into the next. */
static uint8_t own_area[SHM_AREA_SIZE], peer_area[SHM_AREA_SIZE];
static uint8_t own_bounce[SHM_BOUNCE_SIZE], peer_bounce[SHM_BOUNCE_SIZE];

static struct shm_link *shm;
static uint32_t cells_put, state_during_copy;
static int copy_error;
static uint8_t seed_options;

struct soft_link *link_create(uint8_t options)
{
	struct soft_link *link;
	int memfd;

	CHECK(!shm_link_create(dapl_socket_open(AF_UNIX), &memfd, &link));
	close(memfd);
	shm = shm_link_of(link);
	shm->own_area = own_area;
	shm->peer_area = peer_area;
	shm->own_bounce = own_bounce;
	shm->peer_bounce = peer_bounce;
	shm->peer->takes_offers = options & BY_ADDRESS;
	cells_put = state_during_copy = 0;
	copy_error = options & KERNEL_REFUSES ? EPERM : 0;
	shm_link_probe(link);
	return link;
}

void link_finish(void)
{
}

/* The peer's process is this one, so its addresses must not reach the kernel. */
static ssize_t copy_result(const struct iovec *here)
{
	check_accessible(here->iov_base, here->iov_len);
	errno = copy_error;
	return copy_error ? -1 : (ssize_t)here->iov_len;
}

ssize_t __wrap_process_vm_writev(DAPL_UNUSED pid_t pid, const struct iovec *here, ...)
{
	return copy_result(here);
}

ssize_t __wrap_process_vm_readv(DAPL_UNUSED pid_t pid, const struct iovec *here, ...)
{
	/* What we have just invited the peer to store to must be ours to give. */
	if (shm->fetch.granted) {
		memset(soft_pointer(shm->own->grant.address), 0, shm->own->grant.size);
		shm->own->grant_state = state_during_copy ?: SHM_GRANTED;
	}
	if (!copy_error)
		memset(here->iov_base, 0, here->iov_len);
	return copy_result(here);
}

/* A peer that has claimed a copy is waited for, and here it finishes at once. */
void __wrap_dapl_nap(DAPL_UNUSED uint64_t duration)
{
	shm->own->grant_state = SHM_COPIED;
}

static void scribble(struct input *input)
{
	const uint32_t where = input_number(input, 2);
	uint8_t *const start = where % 2 ? (void *)shm->segment->cells : (void *)shm->segment->ends;
	const uint32_t word = where / 2 % (where % 2 ? CELL_WORDS : END_WORDS);

	input_copy(input, start + word * sizeof(uint32_t), sizeof(uint32_t));
}

void link_step(unsigned int step, struct input *input)
{
	struct shm_cell *const cell = &shm->segment->cells[1][cells_put % SHM_CELLS];

	if (step == PUT_CELL) {
		input_copy(input, (uint8_t *)cell + offsetof(struct shm_cell, frame),
			   CELL_CONTENTS);
		cell->stamp = ++cells_put;
	} else if (step == SCRIBBLE) {
		scribble(input);
	} else if (step == CONSUME) {
		shm->peer->consumed = shm->written;
		shm->peer->executed = input_number(input, 1);
	} else if (step == MISBEHAVE) {
		copy_error = errors[input_number(input, 1) % ARRAY_SIZE(errors)];
		state_during_copy = input_number(input, 1) % (SHM_DECLINED + 1);
	} else {
		input_copy(input, &shm->peer->grant, sizeof(shm->peer->grant));
		shm->peer->grant_state = SHM_GRANTED;
	}
	if (atomic_exchange(&shm->own->wants_doorbell, 0))
		peer_send((struct input){ peer_area, 1 });
}

void link_add_frame(struct seed *seed, struct soft_frame frame)
{
	struct shm_cell cell = { .frame = { .kind = frame.kind,
					    .flags = frame.flags,
					    .size = frame.size,
					    .key = frame.key,
					    .length = frame.length },
				 .address = frame.address,
				 .data.operands = { frame.operands[0], frame.operands[1] } };

	if (frame.size > SHM_CELL_DATA)
		cell.frame.carriage = seed_options & BY_ADDRESS ? SHM_BY_ADDRESS : SHM_IN_AREA;
	SEED_ADD(seed, FIRST_LINK_STEP + PUT_CELL);
	seed_add(seed, (uint8_t *)&cell + offsetof(struct shm_cell, frame), CELL_CONTENTS);
}

void link_add_acknowledgement(struct seed *seed, uint32_t count)
{
	SEED_ADD(seed, POLL, FIRST_LINK_STEP + CONSUME, (uint8_t)count, REACTOR_TURNS);
}

static void add_scribble(struct seed *seed, size_t offset, uint32_t value)
{
	SEED_ADD(seed, FIRST_LINK_STEP + SCRIBBLE);
	seed_add_number(seed, (uint32_t)(offset / sizeof(uint32_t) * 2), 2);
	seed_add_number(seed, value, 4);
	SEED_ADD(seed, POLL);
}

/* Each side copies half of a large transfer, or all of it through the bounce buffer. */
static void save_bulk_seeds(uint8_t options)
{
	const struct shm_grant grant = { .size = SHM_BOUNCE_SIZE,
					 .address = options == BY_ADDRESS };
	struct seed seed = { .bytes = { options }, .size = 1 };

	SEED_ADD(&seed, FIRST_LINK_STEP + MISBEHAVE, options != BY_ADDRESS, SHM_CLAIMED);
	link_add_frame(&seed, (struct soft_frame){ .kind = SOFT_WRITE,
						   .flags = SOFT_LAST,
						   .size = WRITABLE_SIZE,
						   .key = WRITABLE_KEY,
						   .address = ARENA + WRITABLE_AT });
	SEED_ADD(&seed, POLL);
	add_scribble(&seed, offsetof(struct shm_segment, ends[0].grant_state), SHM_COPIED);
	seed_save(&seed);
	CHECK(outcome.wrote && !outcome.ended);

	seed.size = 1;
	seed_add_post(&seed, SEND, READABLE_SIZE, 0);
	SEED_ADD(&seed, FIRST_LINK_STEP + GRANT);
	seed_add(&seed, &grant, sizeof(grant));
	add_scribble(&seed, offsetof(struct shm_segment, ends[1].ending), SHM_REFUSED);
	SEED_ADD(&seed, PEER_HANGS_UP, POLL);
	seed_save(&seed);
	CHECK(outcome.ended);
}

void fuzz_prepare(void)
{
	device_start();
	arena_create();
	save_link_seeds(seed_options);
	seed_options = BY_ADDRESS;
	save_link_seeds(seed_options);
	save_bulk_seeds(BY_ADDRESS);
	save_bulk_seeds(BY_ADDRESS | KERNEL_REFUSES);
}
