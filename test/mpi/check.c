/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An MPI program that checks every byte it moves, and whose DAT libraries it has loaded. It is
 * built with mpicc and run by hand (docs/mpi.md); without an MPI there is nothing to compile.
 */
#if __has_include(<mpi.h>)

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <mpi.h>

enum {
	GUARD = 8,
	FLOOD_WINDOW = 100,
	MAX_FLOOD_BYTES = 20000,
	MIN_LARGEST = 65536
};

static int rank, ranks;

#define require(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "rank %d, line %d: not %s\n", rank, __LINE__, #condition); \
			MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); \
			exit(EXIT_FAILURE); \
		} \
	} while (0)

static int neighbour(int distance)
{
	return (rank + ranks + distance) % ranks;
}

static uint8_t *zeros(size_t size)
{
	uint8_t *const bytes = calloc(1, size + 2 * (size_t)GUARD);

	require(bytes);
	return bytes;
}

/* Never zero, and differs from itself shifted and from that of another seed. */
static uint8_t pattern(int index, int seed)
{
	return (uint8_t)(((uint32_t)index + (uint32_t)seed * 40503U) * 2654435761U >> 24) | 1;
}

static void fill(uint8_t *bytes, int size, int seed)
{
	for (int i = 0; i < size; i++)
		bytes[i] = pattern(i, seed);
}

static bool holds(const uint8_t *bytes, int size, int seed)
{
	for (int i = 0; i < size; i++)
		if (bytes[i] != pattern(i, seed))
			return false;
	return true;
}

static void pass_along(const uint8_t *out, uint8_t *in, int size, int distance)
{
	MPI_Status status;
	int count;

	MPI_Sendrecv((void *)out, size, MPI_BYTE, neighbour(distance), 0, in, size, MPI_BYTE,
		     neighbour(-distance), 0, MPI_COMM_WORLD, &status);
	MPI_Get_count(&status, MPI_BYTE, &count);
	require(count == size);
}

/* New buffers each time, so that a registration cache meets freed and reused memory. */
static void exchange(int size, int distance)
{
	const int offset = 1 + size % 4 * 2;
	uint8_t *const out = zeros((size_t)size), *const in = zeros((size_t)size);

	fill(out + GUARD - offset, size, size + rank);
	pass_along(out + GUARD - offset, in + offset, size, distance);
	require(holds(in + offset, size, size + neighbour(-distance)));
	require(!in[offset - 1] && !in[offset + size]);
	free(out);
	free(in);
}

static void point_to_point(int largest)
{
	int turn = 0;

	/* First messages cross with two neighbours at once, and so do on-demand connects. */
	for (int distance = 1; distance < ranks; distance++) {
		MPI_Request requests[2];
		int heard[2];

		MPI_Isend(&rank, 1, MPI_INT, neighbour(distance), 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Isend(&rank, 1, MPI_INT, neighbour(-distance), 0, MPI_COMM_WORLD, &requests[1]);
		for (int i = 0; i < 2; i++)
			MPI_Recv(&heard[i], 1, MPI_INT, neighbour(i ? distance : -distance), 0,
				 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		require(heard[0] == neighbour(-distance) && heard[1] == neighbour(distance));
	}
	for (int power = 1; power < largest; power *= 2)
		for (int size = power - 1; size <= power + 1; size++)
			exchange(size, 1 + turn++ % (ranks - 1));
	exchange(largest, 1);
}

static void unusual_memory(void)
{
	uint8_t stack[2 * MIN_LARGEST];
	uint8_t *const constant =
		mmap(NULL, MIN_LARGEST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(constant != MAP_FAILED);
	fill(constant, MIN_LARGEST, rank);
	require(mprotect(constant, MIN_LARGEST, PROT_READ) == 0);
	/* The ranges on the stack overlap. */
	for (int offset = 1; offset < MIN_LARGEST; offset += 30000) {
		pass_along(constant, stack + offset, MIN_LARGEST, 1);
		require(holds(stack + offset, MIN_LARGEST, neighbour(-1)));
	}
	munmap(constant, MIN_LARGEST);
}

static int flood_size(int message)
{
	return message % 10 ? message * 37 % 1500 : message * 997 % MAX_FLOOD_BYTES;
}

static void send_flood(int messages)
{
	uint8_t *const bytes = zeros((size_t)FLOOD_WINDOW * MAX_FLOOD_BYTES);
	MPI_Request requests[FLOOD_WINDOW];

	for (int i = 0; i < messages; i++) {
		const int slot = i % FLOOD_WINDOW;
		uint8_t *const out = bytes + (size_t)slot * MAX_FLOOD_BYTES;

		fill(out, flood_size(i), i + rank);
		MPI_Isend(out, flood_size(i), MPI_BYTE, 0, 1, MPI_COMM_WORLD, &requests[slot]);
		if (slot == FLOOD_WINDOW - 1 || i == messages - 1)
			/* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): miscounts */
			MPI_Waitall(slot + 1, requests, MPI_STATUSES_IGNORE);
	}
	free(bytes);
}

/* Everyone floods rank 0, which has posted nothing. */
static void flood(int messages)
{
	uint8_t in[MAX_FLOOD_BYTES];
	int *const next = (int *)zeros((size_t)ranks * sizeof(*next));

	if (rank)
		send_flood(messages);
	for (int left = rank ? 0 : messages * (ranks - 1); left; left--) {
		MPI_Status status;
		int count;

		MPI_Recv(in, sizeof(in), MPI_BYTE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &status);
		MPI_Get_count(&status, MPI_BYTE, &count);

		const int message = next[status.MPI_SOURCE]++;

		require(count == flood_size(message));
		require(holds(in, count, message + status.MPI_SOURCE));
	}
	free(next);
}

static void collectives(int size)
{
	const int share = size / ranks, count = size / (int)sizeof(int), root = size % ranks;
	uint8_t *const out = zeros((size_t)size), *const in = zeros((size_t)size);
	int *const terms = (int *)out, *const sums = (int *)in;

	if (rank == root)
		fill(in, size, size);
	MPI_Bcast(in, size, MPI_BYTE, root, MPI_COMM_WORLD);
	require(holds(in, size, size));

	for (int i = 0; i < count; i++)
		terms[i] = i + rank;
	MPI_Allreduce(terms, sums, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < count; i++)
		require(sums[i] == i * ranks + ranks * (ranks - 1) / 2);

	for (int peer = 0; peer < ranks; peer++)
		fill(&out[(size_t)peer * (size_t)share], share, rank * ranks + peer);
	MPI_Alltoall(out, share, MPI_BYTE, in, share, MPI_BYTE, MPI_COMM_WORLD);
	for (int peer = 0; peer < ranks; peer++)
		require(holds(&in[(size_t)peer * (size_t)share], share, peer * ranks + rank));
	MPI_Barrier(MPI_COMM_WORLD);
	free(out);
	free(in);
}

static MPI_Group group_of(int member)
{
	MPI_Group world, group;

	MPI_Comm_group(MPI_COMM_WORLD, &world);
	MPI_Group_incl(world, 1, &member, &group);
	MPI_Group_free(&world);
	return group;
}

/* A put and a get between fences, a put between post and wait, and a get under a lock. */
static void one_sided(int size)
{
	uint8_t *const exposed = zeros((size_t)size), *const own = zeros((size_t)size);
	MPI_Group origin = group_of(neighbour(-1)), target = group_of(neighbour(1));
	MPI_Win window;

	MPI_Win_create(exposed, size + GUARD, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
	fill(own, size, rank);
	MPI_Win_fence(0, window);
	MPI_Put(own, size, MPI_BYTE, neighbour(1), 1, size, MPI_BYTE, window);
	MPI_Win_fence(0, window);
	require(holds(exposed + 1, size, neighbour(-1)) && !exposed[0] && !exposed[size + 1]);
	MPI_Get(own, size, MPI_BYTE, neighbour(-1), 1, size, MPI_BYTE, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	require(holds(own, size, (neighbour(-1) + ranks - 1) % ranks));

	fill(own, size, ranks + rank);
	MPI_Win_post(origin, 0, window);
	MPI_Win_start(target, 0, window);
	MPI_Put(own, size, MPI_BYTE, neighbour(1), 1, size, MPI_BYTE, window);
	MPI_Win_complete(window);
	MPI_Win_wait(window);
	require(holds(exposed + 1, size, ranks + neighbour(-1)));
	MPI_Barrier(MPI_COMM_WORLD);

	memset(own, 0, (size_t)size);
	MPI_Win_lock(MPI_LOCK_SHARED, neighbour(1), 0, window);
	MPI_Get(own, size, MPI_BYTE, neighbour(1), 1, size, MPI_BYTE, window);
	MPI_Win_unlock(neighbour(1), window);
	require(holds(own, size, ranks + rank));

	MPI_Win_free(&window);
	MPI_Group_free(&origin);
	MPI_Group_free(&target);
	free(exposed);
	free(own);
}

/* The provider is loaded, and no DAT library comes from another directory. */
static void check_libraries(const char *provider)
{
	const size_t directory_length = (size_t)(strrchr(provider, '/') + 1 - provider);
	FILE *const maps = fopen("/proc/self/maps", "re");
	bool loaded = false;
	char line[4096];

	require(maps);
	while (fgets(line, sizeof(line), maps)) {
		const char *const path = strchr(line, '/');

		if (!strstr(line, "/libdat") && !strstr(line, "/libdapl"))
			continue;
		require(strncmp(path, provider, directory_length) == 0);
		loaded |= strncmp(path, provider, strlen(provider)) == 0;
	}
	fclose(maps);
	require(loaded);
}

int main(int argc, char **argv)
{
	const int largest = argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0;

	if (largest < MIN_LARGEST || largest > 1 << 26 || argv[1][0] != '/') {
		fprintf(stderr,
			"usage: %s /PATH/OF/PROVIDER.so.2 LARGEST_BYTES FLOOD_MESSAGES\n"
			"LARGEST_BYTES is from 64 KiB to 64 MiB.\n",
			argv[0]);
		return 2;
	}
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	require(ranks > 1);
	check_libraries(argv[1]);
	point_to_point(largest);
	unusual_memory();
	flood((int)strtol(argv[3], NULL, 10));
	for (int size = largest; size > 32; size /= 31) {
		collectives(size);
		one_sided(size);
	}
	MPI_Finalize();
	printf("rank %d passed\n", rank);
	return EXIT_SUCCESS;
}

#endif
