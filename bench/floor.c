/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The bare cost of each row of the benchmark: two processes, no library and no checks.
 *
 *   floor shm|tcp latency|rate SIZE COUNT CPU PEER_CPU
 *
 * Prints nanoseconds: half a round trip, or the time for each message of a stream.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	APART = 128,
	SLOTS = 256,
	RING_SIZE = 256 << 10,
	PIECE = 32 << 10,
	TIME_LIMIT_S = 60
};

struct counter {
	_Alignas(APART) _Atomic uint64_t value;
};

struct shared {
	struct counter turns[2][SLOTS];
	struct counter written, consumed;
	uint8_t ring[RING_SIZE];
};

struct side {
	bool leads;
	size_t size;
	uint8_t *buffer;
	struct shared *shared;
	int socket;
	uint64_t position;
};

static void await_count(const struct counter *counter, uint64_t count)
{
	while (atomic_load_explicit(&counter->value, memory_order_acquire) < count)
		;
}

static void set_count(struct counter *counter, uint64_t count)
{
	atomic_store_explicit(&counter->value, count, memory_order_release);
}

/* The eight bytes are the counter itself. */
static void shm_round_trip(struct side *side)
{
	const uint64_t turn = ++side->position;

	if (side->leads)
		set_count(&side->shared->turns[0][turn % SLOTS], turn);
	await_count(&side->shared->turns[side->leads][turn % SLOTS], turn);
	if (!side->leads)
		set_count(&side->shared->turns[1][turn % SLOTS], turn);
}

/* Into a ring and out of it, each on its own CPU. */
static void shm_message(struct side *side)
{
	struct shared *const shared = side->shared;
	const size_t piece = MIN(side->size, (size_t)PIECE);

	for (size_t done = 0; done < side->size; done += piece) {
		uint8_t *const slot = shared->ring + side->position % RING_SIZE;

		side->position += piece;
		if (side->leads) {
			await_count(&shared->consumed, MAX(side->position, RING_SIZE) - RING_SIZE);
			memcpy(slot, side->buffer + done, piece);
		} else {
			await_count(&shared->written, side->position);
			memcpy(side->buffer + done, slot, piece);
		}
		set_count(side->leads ? &shared->written : &shared->consumed, side->position);
	}
}

static void tcp_move(const struct side *side, bool sends)
{
	for (size_t done = 0; done < side->size;) {
		const ssize_t count = sends ? send(side->socket, side->buffer + done,
						   side->size - done, MSG_DONTWAIT)
					    : recv(side->socket, side->buffer + done,
						   side->size - done, MSG_DONTWAIT);

		if (!count)
			errx(EXIT_FAILURE, "the peer has gone");
		done += (size_t)MAX(count, 0);
	}
}

static void tcp_round_trip(struct side *side)
{
	tcp_move(side, side->leads);
	tcp_move(side, !side->leads);
}

static void tcp_message(struct side *side)
{
	tcp_move(side, side->leads);
}

static void connect_pair(int sockets[2])
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	const int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
	socklen_t size = sizeof(address);

	sockets[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size) || connect(sockets[0], &address, size))
		err(EXIT_FAILURE, "cannot connect on loopback");
	sockets[1] = accept(listener, NULL, NULL);
	for (int i = 0; i < 2; i++)
		if (setsockopt(sockets[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)))
			err(EXIT_FAILURE, "TCP_NODELAY");
}

static void pin(const char *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(strtoul(cpu, NULL, 10), &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(EXIT_FAILURE, "cannot run on CPU %s", cpu);
}

static double time_steps(void (*step)(struct side *side), struct side *side, uint64_t count)
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (uint64_t i = 0; i < count; i++)
		step(side);
	clock_gettime(CLOCK_MONOTONIC, &end);
	return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static void *map(size_t size, int sharing)
{
	void *const bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
				 sharing | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (bytes == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	return bytes;
}

int main(int argc, char **argv)
{
	if (argc != 7)
		errx(2, "usage: floor shm|tcp latency|rate SIZE COUNT CPU PEER_CPU");

	const bool tcp = strcmp(argv[1], "tcp") == 0, latency = strcmp(argv[2], "latency") == 0;
	const uint64_t count = strtoull(argv[4], NULL, 10);
	void (*const step)(struct side *) = tcp ? (latency ? tcp_round_trip : tcp_message)
						: (latency ? shm_round_trip : shm_message);
	struct side side = { .size = strtoul(argv[3], NULL, 10),
			     .shared = map(sizeof(struct shared), MAP_SHARED) };
	int sockets[2], status;

	if (!count || !side.size || !powerof2(side.size))
		errx(2, "COUNT must be positive, and SIZE a power of two");
	connect_pair(sockets);

	const pid_t peer = fork();

	if (peer < 0)
		err(EXIT_FAILURE, "fork");
	alarm(TIME_LIMIT_S);
	side.leads = peer;
	side.socket = sockets[side.leads];
	side.buffer = map(side.size, MAP_PRIVATE);
	pin(argv[side.leads ? 5 : 6]);

	time_steps(step, &side, count / 5);

	const double elapsed = time_steps(step, &side, count);

	/* The side that takes a stream in knows when it has all arrived. */
	if (!side.leads) {
		printf("%.2f\n", elapsed / (double)count / (latency ? 2 : 1));
		return EXIT_SUCCESS;
	}
	return waitpid(peer, &status, 0) == peer && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
