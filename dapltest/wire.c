/* SPDX-License-Identifier: BSD-2-Clause */
/* Encodes and decodes the protocol's messages. Nothing from a peer is trusted. */
#include "dapltest/wire.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#define SIGNATURE "dapltest"
#define SIGNATURE_SIZE (sizeof(SIGNATURE) - 1)
#define PACKED __attribute__((packed, may_alias))

/* Integers are little-endian, but those named raw_ are in the sender's order. */
struct PACKED wire_client_info {
	uint32_t version;
	uint32_t little_endian;
	uint32_t test;
	uint32_t ports;
	/* Extensions */
	char signature[SIGNATURE_SIZE];
	uint32_t sweep;
	uint32_t idle_connections;
	uint32_t server_cpu;
};

struct PACKED wire_server_info {
	uint32_t version;
	uint32_t little_endian;
	uint32_t first_port;
	uint32_t unused;
	/* Extensions */
	char signature[SIGNATURE_SIZE];
	char failure[REASON_SIZE];
};

struct PACKED wire_operation {
	uint32_t from_server;
	uint32_t type;
	uint32_t segments;
	uint32_t segment_size;
	uint32_t reap_late;
};

struct PACKED wire_transaction {
	uint32_t version;
	uint32_t raw_little_endian;
	char server_name[MAX_NAME + 1];
	uint32_t iterations;
	uint32_t threads;
	uint32_t endpoints;
	uint32_t raw_use_cno;
	uint32_t use_rsp;
	uint32_t debug;
	uint32_t validate;
	uint32_t raw_poll;
	uint64_t raw_port;
	char adapter_name[MAX_NAME + 1];
	uint32_t qos;
	uint32_t operation_count;
	struct wire_operation operations[MAX_OPERATIONS];
};

struct PACKED wire_performance {
	uint32_t version;
	uint32_t raw_little_endian;
	char server_name[MAX_NAME + 1];
	char adapter_name[MAX_NAME + 1];
	uint32_t qos;
	uint32_t debug;
	uint32_t raw_poll;
	uint32_t iterations;
	uint32_t raw_depth;
	uint32_t type;
	uint32_t segment_size;
	uint32_t segments;
	uint32_t raw_use_rsp;
	uint64_t raw_port;
};

struct PACKED wire_quit {
	char server_name[MAX_NAME + 1];
	char adapter_name[MAX_NAME + 1];
	uint32_t raw_debug;
	uint32_t raw_qos;
	uint64_t raw_port;
};

struct PACKED wire_descriptor {
	uint32_t context;
	uint64_t address;
};

struct PACKED wire_batch {
	uint32_t kind;
	uint32_t size;
	uint32_t count;
};

_Static_assert(sizeof(struct wire_transaction) == 2568, "fixed by version 6");
_Static_assert(sizeof(struct wire_performance) == 564, "fixed by version 6");
_Static_assert(sizeof(struct wire_quit) == 528, "fixed by version 6");
_Static_assert(sizeof(struct wire_descriptor) == WIRE_DESCRIPTOR_SIZE, "fixed by version 6");
_Static_assert(sizeof(struct wire_batch) == WIRE_BATCH_SIZE, "fixed by version 6");

/* These convert in either direction. */
static uint32_t order32(uint32_t value, bool little_endian)
{
	return little_endian ? htole32(value) : htobe32(value);
}

static uint64_t order64(uint64_t value, bool little_endian)
{
	return little_endian ? htole64(value) : htobe64(value);
}

static void encode_transaction(const struct command *command, struct wire_transaction *wire)
{
	wire->version = htole32(WIRE_VERSION);
	wire->raw_little_endian = HOST_IS_LITTLE_ENDIAN;
	memcpy(wire->server_name, command->server_name, sizeof(wire->server_name));
	wire->iterations = htole32(command->iterations);
	wire->threads = htole32(command->threads);
	wire->endpoints = htole32(command->endpoints);
	wire->use_rsp = htole32(command->use_rsp);
	wire->debug = htole32(command->debug);
	wire->validate = htole32(command->validate);
	wire->raw_poll = command->poll;
	wire->raw_port = command->port;
	memcpy(wire->adapter_name, command->adapter_name, sizeof(wire->adapter_name));
	wire->qos = htole32(command->qos);
	wire->operation_count = htole32(command->operation_count);

	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *operation = &command->operations[i];

		wire->operations[i] = (struct wire_operation){
			.from_server = htole32(operation->from_server),
			.type = htole32(operation->type),
			.segments = htole32(operation->segments),
			.segment_size = htole32(operation->segment_size),
			.reap_late = htole32(operation->reap_late),
		};
	}
}

static void decode_transaction(const struct wire_transaction *wire, struct command *command)
{
	command->iterations = le32toh(wire->iterations);
	command->threads = le32toh(wire->threads);
	command->endpoints = le32toh(wire->endpoints);
	command->use_rsp = wire->use_rsp != 0;
	command->debug = wire->debug != 0;
	command->validate = wire->validate != 0;
	command->poll = wire->raw_poll != 0;
	command->operation_count = le32toh(wire->operation_count);

	for (uint32_t i = 0; i < MIN(command->operation_count, MAX_OPERATIONS); i++) {
		const struct wire_operation *operation = &wire->operations[i];

		command->operations[i] = (struct operation){
			.from_server = operation->from_server != 0,
			.type = le32toh(operation->type),
			.segments = le32toh(operation->segments),
			.segment_size = le32toh(operation->segment_size),
			.reap_late = operation->reap_late != 0,
		};
	}
}

static void encode_performance(const struct command *command, struct wire_performance *wire)
{
	wire->version = htole32(WIRE_VERSION);
	wire->raw_little_endian = HOST_IS_LITTLE_ENDIAN;
	memcpy(wire->server_name, command->server_name, sizeof(wire->server_name));
	memcpy(wire->adapter_name, command->adapter_name, sizeof(wire->adapter_name));
	wire->qos = htole32(command->qos);
	wire->debug = htole32(command->debug);
	wire->raw_poll = command->poll;
	wire->iterations = htole32(command->iterations);
	wire->raw_depth = command->depth;
	wire->type = htole32(command->operations[0].type);
	wire->segment_size = htole32(command->operations[0].segment_size);
	wire->segments = htole32(command->operations[0].segments);
	wire->raw_port = command->port;
}

static void decode_performance(const struct wire_performance *wire, bool little_endian,
			       struct command *command)
{
	command->debug = wire->debug != 0;
	command->poll = wire->raw_poll != 0;
	command->iterations = le32toh(wire->iterations);
	command->depth = order32(wire->raw_depth, little_endian);
	command->operation_count = 1;
	command->operations[0] = (struct operation){
		.type = le32toh(wire->type),
		.segment_size = le32toh(wire->segment_size),
		.segments = le32toh(wire->segments),
	};
}

static void encode_quit(const struct command *command, struct wire_quit *wire)
{
	memcpy(wire->server_name, command->server_name, sizeof(wire->server_name));
	memcpy(wire->adapter_name, command->adapter_name, sizeof(wire->adapter_name));
	wire->raw_debug = command->debug;
	wire->raw_qos = command->qos;
	wire->raw_port = command->port;
}

void wire_encode_request(const struct command *command, uint8_t *client_info, uint8_t *message)
{
	struct wire_client_info *info = memset(client_info, 0, WIRE_CONTROL_SIZE);
	bool sweep = command->test == TEST_SWEEP;

	/* An unknown test type would end an old server. */
	info->test = htole32(sweep ? TEST_PERFORMANCE : command->test);
	info->version = htole32(WIRE_VERSION);
	info->little_endian = htole32(HOST_IS_LITTLE_ENDIAN);
	info->ports = htole32(command_ports(command));
	memcpy(info->signature, SIGNATURE, SIGNATURE_SIZE);
	if (sweep) {
		info->sweep = htole32(1);
		info->idle_connections = htole32(command->idle_connections);
		info->server_cpu = htole32(command->server_cpu);
	}

	memset(message, 0, WIRE_CONTROL_SIZE);
	if (command->test == TEST_TRANSACTION)
		encode_transaction(command, (struct wire_transaction *)message);
	else if (command->test == TEST_QUIT)
		encode_quit(command, (struct wire_quit *)message);
	else
		encode_performance(command, (struct wire_performance *)message);
}

static bool check_version(uint32_t wire_version, char *reason)
{
	if (le32toh(wire_version) == WIRE_VERSION)
		return true;
	return refuse(reason, "DAPLTEST VERSION MISMATCH: protocol version %u is not %u",
		      le32toh(wire_version), WIRE_VERSION);
}

bool wire_decode_request(const uint8_t *client_info, const uint8_t *message,
			 struct dialect *dialect, struct command *command, char reason[REASON_SIZE])
{
	const struct wire_client_info *info = (const struct wire_client_info *)client_info;

	dialect->little_endian = info->little_endian != 0;
	dialect->extended = !memcmp(info->signature, SIGNATURE, SIGNATURE_SIZE);
	*command = (struct command){ .test = le32toh(info->test) };
	if (!check_version(info->version, reason))
		return false;

	switch (command->test) {
	case TEST_QUIT:
		return true;
	case TEST_TRANSACTION:
		decode_transaction((const struct wire_transaction *)message, command);
		break;
	case TEST_PERFORMANCE:
		decode_performance((const struct wire_performance *)message, dialect->little_endian,
				   command);
		if (dialect->extended && info->sweep) {
			command->test = TEST_SWEEP;
			command->idle_connections = le32toh(info->idle_connections);
			command->server_cpu = le32toh(info->server_cpu);
		}
		break;
	default:
		return refuse(reason, "test type %u is unknown", command->test);
	}
	return command_check(command, reason);
}

void wire_encode_server_info(uint32_t first_port, const char *failure, uint8_t *message)
{
	struct wire_server_info *wire = memset(message, 0, WIRE_CONTROL_SIZE);

	wire->version = htole32(WIRE_VERSION);
	wire->little_endian = htole32(HOST_IS_LITTLE_ENDIAN);
	wire->first_port = htole32(first_port);
	memcpy(wire->signature, SIGNATURE, SIGNATURE_SIZE);
	memcpy(wire->failure, failure, strnlen(failure, REASON_SIZE - 1));
}

bool wire_decode_server_info(const uint8_t *message, struct server_info *info,
			     char reason[REASON_SIZE])
{
	const struct wire_server_info *wire = (const struct wire_server_info *)message;

	*info = (struct server_info){
		.dialect.little_endian = wire->little_endian != 0,
		.dialect.extended = !memcmp(wire->signature, SIGNATURE, SIGNATURE_SIZE),
		.first_port = le32toh(wire->first_port),
	};
	if (info->dialect.extended)
		memcpy(info->failure, wire->failure, REASON_SIZE - 1);
	return check_version(wire->version, reason);
}

void wire_encode_descriptor(struct descriptor descriptor, bool little_endian, uint8_t *bytes)
{
	*(struct wire_descriptor *)bytes = (struct wire_descriptor){
		.context = order32(descriptor.context, little_endian),
		.address = order64(descriptor.address, little_endian),
	};
}

struct descriptor wire_decode_descriptor(const uint8_t *bytes, bool little_endian)
{
	const struct wire_descriptor *wire = (const struct wire_descriptor *)bytes;

	return (struct descriptor){ .context = order32(wire->context, little_endian),
				    .address = order64(wire->address, little_endian) };
}

void wire_encode_batch(struct batch batch, uint8_t *bytes)
{
	*(struct wire_batch *)bytes = (struct wire_batch){ .kind = htole32(batch.kind),
							   .size = htole32(batch.size),
							   .count = htole32(batch.count) };
}

struct batch wire_decode_batch(const uint8_t *bytes)
{
	const struct wire_batch *wire = (const struct wire_batch *)bytes;

	return (struct batch){ .kind = le32toh(wire->kind),
			       .size = le32toh(wire->size),
			       .count = le32toh(wire->count) };
}
