/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks a command against the limits. Client and server apply the same rules. */
#include "dapltest/command.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool refuse(char reason[REASON_SIZE], const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, REASON_SIZE, format, arguments);
	va_end(arguments);
	return false;
}

const char *transfer_code(enum transfer_type type)
{
	static const char *const codes[] = { "RR", "RW", "SR" };

	return codes[type];
}

uint32_t command_ports(const struct command *command)
{
	if (command->test == TEST_TRANSACTION)
		return command->threads * command->endpoints;
	return command->test == TEST_QUIT ? 0 : 1;
}

static bool in_range(const char *what, uint64_t value, uint64_t least, uint64_t most, char *reason)
{
	if (value >= least && value <= most)
		return true;
	return refuse(reason, "the %s is %" PRIu64 ", but must be from %" PRIu64 " to %" PRIu64,
		      what, value, least, most);
}

static bool check_operations(const struct command *command, char *reason)
{
	if (!in_range("number of iterations", command->iterations, 1, UINT32_MAX, reason) ||
	    !in_range("number of operations", command->operation_count, 1, MAX_OPERATIONS, reason))
		return false;

	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *operation = &command->operations[i];
		uint64_t length = (uint64_t)operation->segment_size * operation->segments;

		if (!in_range("transfer type", operation->type, 0, TRANSFER_SEND, reason) ||
		    !in_range("number of segments", operation->segments, 0, MAX_SEGMENTS, reason) ||
		    !in_range("segment size", operation->segment_size, 0, MAX_MESSAGE, reason) ||
		    !in_range("message size", length, 0, MAX_MESSAGE, reason))
			return false;
	}
	return true;
}

static bool ends_with_syncs(const struct command *command)
{
	if (command->operation_count < VALIDATION_SYNCS)
		return false;

	for (uint32_t i = 0; i < VALIDATION_SYNCS; i++) {
		const struct operation *sync =
			&command->operations[command->operation_count - VALIDATION_SYNCS + i];

		if (sync->type != TRANSFER_SEND || sync->from_server != (i != 1))
			return false;
	}
	return true;
}

static bool check_transaction(const struct command *command, char *reason)
{
	uint64_t endpoints = (uint64_t)command->threads * command->endpoints;
	bool sends[2] = { false, false };
	uint64_t bytes = 0;

	if (!in_range("number of threads", command->threads, 1, MAX_THREADS, reason) ||
	    !in_range("number of endpoints of all threads", endpoints, 1, MAX_ENDPOINTS, reason))
		return false;

	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *operation = &command->operations[i];

		bytes += operation_length(operation);
		if (operation->type == TRANSFER_SEND)
			sends[operation->from_server] = true;
	}
	if (!sends[0] || !sends[1])
		return refuse(reason, "the two sides keep step only if there is at least one "
				      "'client SR' and one 'server SR'");
	if (command->validate && !ends_with_syncs(command))
		return refuse(reason, "validation needs three closing sends");
	return in_range("number of buffer bytes of all endpoints", bytes * endpoints, 0,
			MAX_CLIENT_MEMORY, reason);
}

static bool check_performance(const struct command *command, char *reason)
{
	if (command->operations[0].type == TRANSFER_SEND)
		return refuse(reason, "the performance test takes RR or RW, not SR");
	return in_range("pipeline depth", command->depth, 1, UINT32_MAX, reason);
}

static bool check_sweep(const struct command *command, char *reason)
{
	return in_range("window", command->depth, 1, MAX_WINDOW, reason) &&
	       in_range("number of idle connections", command->idle_connections, 0, MAX_IDLE,
			reason) &&
	       (command->server_cpu == ANY_CPU ||
		in_range("server's CPU", command->server_cpu, 0, MAX_CPU, reason));
}

bool command_check(const struct command *command, char reason[REASON_SIZE])
{
	switch (command->test) {
	case TEST_TRANSACTION:
		return check_operations(command, reason) && check_transaction(command, reason);
	case TEST_PERFORMANCE:
		return check_operations(command, reason) && check_performance(command, reason);
	case TEST_SWEEP:
		return check_operations(command, reason) && check_sweep(command, reason);
	default:
		return true;
	}
}
