/* SPDX-License-Identifier: BSD-2-Clause */
/* What a client asks of a server, and the limits on it, whether typed or read from the wire. */
#ifndef DAPLTEST_COMMAND_H
#define DAPLTEST_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "common/macros.h"

#define MAX_NAME 255
#define MAX_OPERATIONS 100
#define MAX_SEGMENTS 4
#define MAX_THREADS 256
#define MAX_ENDPOINTS 1024
#define MAX_MESSAGE (UINT32_C(1) << 30)
#define MAX_CLIENT_MEMORY (UINT64_C(4) << 30)
#define MAX_WINDOW 4096
#define MAX_IDLE 16384
#define MAX_CPU 1023

#define ANY_CPU UINT32_MAX
#define DEFAULT_SEGMENT_SIZE 4096
/* The sends that end each validated iteration: from the server, the client and the server. */
#define VALIDATION_SYNCS 3
#define REASON_SIZE 512

/* The values of both enumerations travel on the wire. */
enum test_type {
	TEST_SERVER = 0,
	TEST_TRANSACTION = 1,
	TEST_PERFORMANCE = 2,
	TEST_LIMIT = 3,
	TEST_QUIT = 4,
	TEST_FUNCTIONAL = 5,
	TEST_SWEEP = 6, /* sent as an extended TEST_PERFORMANCE */
};

enum transfer_type {
	TRANSFER_READ = 0,
	TRANSFER_WRITE = 1,
	TRANSFER_SEND = 2,
};

struct operation {
	enum transfer_type type;
	uint32_t segment_size;
	uint32_t segments;
	bool from_server;
	bool reap_late; /* -f */
};

struct command {
	enum test_type test;
	char server_name[MAX_NAME + 1];
	char adapter_name[MAX_NAME + 1];
	uint32_t port;
	uint32_t qos;
	uint32_t iterations;
	bool debug;
	bool poll;

	/* The transaction test */
	uint32_t threads;
	uint32_t endpoints; /* per thread */
	bool use_rsp;
	bool validate;

	/* The performance test's pipeline, or the sweep's window */
	uint32_t depth;

	/* The sweep */
	uint32_t idle_connections;
	uint32_t server_cpu;

	/* The performance test has one. So has the sweep, to give the size of its target. */
	uint32_t operation_count;
	struct operation operations[MAX_OPERATIONS];
};

static inline uint32_t operation_length(const struct operation *operation)
{
	return operation->segment_size * operation->segments;
}

/* "RR", "RW" or "SR" */
const char *transfer_code(enum transfer_type type);

/* The number of consecutive ports on which the server listens for this test. */
uint32_t command_ports(const struct command *command);

/* Returns false, with the reason, if the command is past a limit or could not run to its end. */
bool command_check(const struct command *command, char reason[REASON_SIZE]);

/* Formats a reason and returns false. */
PRINTF_LIKE(2) bool refuse(char reason[REASON_SIZE], const char *format, ...);

#endif
