/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A dapltest command, whether typed, in a script or from the wire, is refused with a reason or is
 * within the limits, and then reaches the server unchanged.
 */
#include <stdlib.h>
#include <string.h>

#include "dapltest/options.h"
#include "dapltest/wire.h"
#include "fuzz.h"

enum source {
	TYPED,
	SCRIPT,
	REQUEST,
	ANSWER,
	SOURCES
};

enum {
	MAX_WORDS = 512,
	/* An input leaves out the padding of both messages. */
	INFO_SIZE = 36,
	COMMAND_SIZE = 700,
};

static uint8_t info[WIRE_CONTROL_SIZE], message[WIRE_CONTROL_SIZE];

static void check_limits(const struct command *command)
{
	uint64_t bytes = 0;

	CHECK(command->operation_count <= MAX_OPERATIONS);
	CHECK(command_ports(command) <= MAX_ENDPOINTS);
	for (uint32_t i = 0; i < command->operation_count; i++) {
		const struct operation *const operation = &command->operations[i];
		const uint64_t length = (uint64_t)operation->segments * operation->segment_size;

		CHECK(*transfer_code(operation->type) && operation->segments <= MAX_SEGMENTS);
		CHECK(length <= MAX_MESSAGE);
		bytes += length;
	}
	CHECK(bytes * command_ports(command) <= MAX_CLIENT_MEMORY);
}

static void check_round_trip(const struct command *sent)
{
	char reason[REASON_SIZE];
	struct dialect dialect;
	struct command got;

	check_limits(sent);
	wire_encode_request(sent, info, message);
	CHECK(wire_decode_request(info, message, &dialect, &got, reason));
	CHECK(dialect.extended && got.test == sent->test);
	CHECK(command_ports(&got) == command_ports(sent));
	if (sent->test == TEST_QUIT)
		return;
	CHECK(got.iterations == sent->iterations && got.poll == sent->poll);
	CHECK(got.validate == sent->validate && got.use_rsp == sent->use_rsp);
	CHECK(sent->test == TEST_TRANSACTION || got.depth == sent->depth);
	CHECK(got.idle_connections == sent->idle_connections);
	CHECK(got.operation_count == sent->operation_count);
	for (uint32_t i = 0; i < got.operation_count; i++) {
		const struct operation *const a = &got.operations[i], *b = &sent->operations[i];

		CHECK(a->type == b->type && a->segments == b->segments &&
		      a->segment_size == b->segment_size && a->from_server == b->from_server &&
		      a->reap_late == b->reap_late);
	}
}

static void check_options(const struct options *options)
{
	const enum test_type test = options->command.test;

	CHECK(options->timeout_ns && options->command.port);
	CHECK(options->sweep.size_count && options->sweep.size_count <= MAX_SIZES);
	for (uint32_t i = 0; i < options->sweep.size_count; i++)
		CHECK(options->sweep.sizes[i] && options->sweep.sizes[i] <= MAX_MESSAGE);
	if (test == TEST_TRANSACTION || test == TEST_PERFORMANCE || test == TEST_QUIT)
		check_round_trip(&options->command);
}

/* Each word has an allocation of its own, so that reading past one shows. */
static void parse(struct input line, struct input file)
{
	char *const text = strndup((const char *)line.bytes, line.size), *rest = text;
	char *words[MAX_WORDS + 1] = { strdup("dapltest") };
	char reason[REASON_SIZE];
	struct script script = {};
	struct options options;
	int count = 1;

	while (rest && count < MAX_WORDS)
		words[count++] = strdup(strsep(&rest, " "));
	fuzz_set_file(&file);

	const bool accepted = options_parse(&options, &script, count, words, reason);

	fuzz_set_file(NULL);
	CHECK(accepted == !*reason);
	if (accepted && !options.help && !options.version)
		check_options(&options);
	script_free(&script);
	while (count)
		free(words[--count]);
	free(text);
}

static void decode_request(struct input input)
{
	char reason[REASON_SIZE] = "";
	struct dialect dialect;
	struct command command;

	memset(info, 0, sizeof(info));
	input_copy(&input, info, INFO_SIZE);
	input_copy(&input, message, sizeof(message));
	if (wire_decode_request(info, message, &dialect, &command, reason))
		check_round_trip(&command);
	else
		CHECK(*reason);
}

static void decode_answer(struct input input)
{
	uint8_t again[WIRE_DESCRIPTOR_SIZE];
	char reason[REASON_SIZE];
	struct server_info first, second;

	input_copy(&input, message, sizeof(message));
	wire_encode_descriptor(wire_decode_descriptor(message, *message), *message, again);
	CHECK(memcmp(again, message, WIRE_DESCRIPTOR_SIZE) == 0);
	wire_encode_batch(wire_decode_batch(message), again);
	CHECK(memcmp(again, message, WIRE_BATCH_SIZE) == 0);
	if (!wire_decode_server_info(message, &first, reason))
		return;
	CHECK(strnlen(first.failure, REASON_SIZE) < REASON_SIZE);
	wire_encode_server_info(first.first_port, first.failure, message);
	CHECK(wire_decode_server_info(message, &second, reason));
	CHECK(second.first_port == first.first_port && strcmp(second.failure, first.failure) == 0);
}

void fuzz_run(struct input input)
{
	static const uint8_t use_script[] = "-f script";
	const enum source source = input_number(&input, 1) % SOURCES;

	if (source == TYPED)
		parse(input, input);
	else if (source == SCRIPT)
		parse((struct input){ use_script, sizeof(use_script) }, input);
	else if (source == REQUEST)
		decode_request(input);
	else
		decode_answer(input);
}

static void save(enum source source, const void *first, size_t first_size, size_t message_size)
{
	struct seed seed = {};

	SEED_ADD(&seed, source);
	seed_add(&seed, first, first_size);
	seed_add(&seed, message, message_size);
	seed_save(&seed);
}

void fuzz_prepare(void)
{
	static const char *const lines[] = {
		"-T T -s h -D a -i 9 -t 2 -w 3 -V -r client SR 8 2 -f server SR 4 -f client RW",
		"-T P -s h -m p -p 4 -R LL -n 7 --cpu 1 RR 64 2",
		"-T Q -s h --json --timeout 1.5 -d",
		"--sweep --sizes 8:4K,1M --idle 3 --time 1",
		"-T B --measure latency --operations read,send",
		"-T L -w 2 -m 5 limit_ep",
		"-T F -f hwconn -v 1",
	};
	const struct command sweep = {
		.test = TEST_SWEEP, .iterations = 1, .depth = 1, .operation_count = 1
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		save(TYPED, lines[i], strlen(lines[i]), 0);
		save(SCRIPT, lines[i], strlen(lines[i]), 0);
		/* The first three leave their encoded form behind. */
		if (i < 3)
			save(REQUEST, info, INFO_SIZE, COMMAND_SIZE);
	}
	wire_encode_request(&sweep, info, message);
	save(REQUEST, info, INFO_SIZE, COMMAND_SIZE);
	wire_encode_server_info(62001, "no", message);
	save(ANSWER, message, INFO_SIZE, 0);
}
