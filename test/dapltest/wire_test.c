/* SPDX-License-Identifier: BSD-2-Clause */
/* dapltest's messages have version 6's layout, given here by offset, and bad ones are refused. */
#include "dapltest/wire.h"
#include "unit.h"

static uint8_t info[WIRE_CONTROL_SIZE];
static uint8_t message[WIRE_CONTROL_SIZE];
static struct dialect dialect;
static struct command decoded;
static char reason[REASON_SIZE];

static const struct command transaction = {
	.test = TEST_TRANSACTION,
	.server_name = "node1",
	.adapter_name = "ofa-v2-ib0",
	.port = 62000,
	.qos = 4,
	.iterations = 70000,
	.threads = 3,
	.endpoints = 5,
	.use_rsp = true,
	.poll = true,
	.operation_count = 3,
	.operations = { { TRANSFER_SEND, 100, 2, false, true },
			{ TRANSFER_SEND, 200, 1, true, true },
			{ TRANSFER_WRITE, 65536, 4, true, false } },
};

static const struct command sweep = {
	.test = TEST_SWEEP,
	.adapter_name = "ia",
	.iterations = 9,
	.depth = 64,
	.poll = true,
	.idle_connections = 1000,
	.server_cpu = 7,
	.operation_count = 1,
	.operations = { { TRANSFER_WRITE, 8192, 2, false, false } },
};

static uint32_t native(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static void assert_words(const uint8_t *bytes, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert_int_equal(le32toh(native(bytes + 4 * i)), words[i]);
}

#define ASSERT_WORDS(bytes, ...) \
	assert_words(bytes, (const uint32_t[]){ __VA_ARGS__ }, \
		     ARRAY_SIZE(((const uint32_t[]){ __VA_ARGS__ })))

static void put(uint8_t *bytes, uint32_t value)
{
	value = htole32(value);
	memcpy(bytes, &value, sizeof(value));
}

static bool decode(void)
{
	return wire_decode_request(info, message, &dialect, &decoded, reason);
}

TEST(transaction_layout)
{
	static const uint8_t zeros[WIRE_CONTROL_SIZE];

	memset(message, 0xee, sizeof(message));
	wire_encode_request(&transaction, info, message);
	ASSERT_WORDS(info, 6, HOST_IS_LITTLE_ENDIAN, 1, 15);
	ASSERT_WORDS(message, 6);
	assert_string_equal((char *)message + 8, "node1");
	ASSERT_WORDS(message + 264, 70000, 3, 5, 0, 1, 0, 0);
	assert_int_equal(native(message + 292), 1);
	assert_memory_equal(message + 296, &(uint64_t){ 62000 }, 8);
	assert_string_equal((char *)message + 304, "ofa-v2-ib0");
	ASSERT_WORDS(message + 560, 4, 3, 0, 2, 2, 100, 1, 1, 2, 1, 200, 1, 1, 1, 4, 65536, 0);
	assert_memory_equal(message + 628, zeros, WIRE_CONTROL_SIZE - 628);
}

TEST(transaction_round_trip)
{
	wire_encode_request(&transaction, info, message);
	assert_true(decode());
	assert_true(dialect.extended && decoded.use_rsp && decoded.poll && !decoded.validate);
	assert_int_equal(decoded.iterations, 70000);
	assert_int_equal(command_ports(&decoded), 15);
	assert_int_equal(decoded.operation_count, 3);
	assert_true(decoded.operations[2].from_server);
	assert_int_equal(decoded.operations[2].type, TRANSFER_WRITE);
	assert_int_equal(decoded.operations[2].segments, 4);
	assert_int_equal(decoded.operations[2].segment_size, 65536);
}

TEST(a_sweep_is_a_performance_test_to_an_old_server)
{
	wire_encode_request(&sweep, info, message);
	ASSERT_WORDS(info, 6, HOST_IS_LITTLE_ENDIAN, 2, 1);
	assert_string_equal((char *)message + 264, "ia");
	assert_int_equal(native(message + 528), 1);
	ASSERT_WORDS(message + 532, 9);
	assert_int_equal(native(message + 536), 64);
	ASSERT_WORDS(message + 540, 1, 8192, 2, 0);

	assert_true(decode());
	assert_int_equal(decoded.test, TEST_SWEEP);
	assert_int_equal(decoded.idle_connections, 1000);
	assert_int_equal(decoded.server_cpu, 7);

	memset(info + 16, 0, 8);
	assert_true(decode());
	assert_false(dialect.extended);
	assert_int_equal(decoded.test, TEST_PERFORMANCE);
}

TEST(a_big_endian_client_sends_its_depth_unswapped)
{
	wire_encode_request(&sweep, info, message);
	put(info + 4, 0);
	memcpy(message + 536, (const uint8_t[]){ 0, 0, 1, 2 }, 4);
	assert_true(decode());
	assert_false(dialect.little_endian);
	assert_int_equal(decoded.depth, 258);
	assert_int_equal(decoded.iterations, 9);
}

TEST(bad_requests_are_refused)
{
	static const struct {
		const struct command *command;
		uint8_t *field;
		uint32_t value;
		const char *reason;
	} faults[] = {
		{ &transaction, info, 5, "VERSION MISMATCH: protocol version 5" },
		{ &transaction, info + 8, TEST_SERVER, "test type 0" },
		{ &transaction, info + 8, TEST_SWEEP, "test type 6" },
		{ &transaction, message + 264, 0, "iterations is 0" },
		{ &transaction, message + 268, 0, "threads is 0" },
		{ &transaction, message + 268, 257, "threads is 257" },
		{ &transaction, message + 272, 0x55555556, "all threads is 4294967298" },
		{ &transaction, message + 288, 1, "three closing sends" },
		{ &transaction, message + 564, 101, "operations is 101" },
		{ &transaction, message + 564, UINT32_MAX, "operations is 4294967295" },
		{ &transaction, message + 564, 1, "one 'server SR'" },
		{ &transaction, message + 572, 3, "transfer type is 3" },
		{ &transaction, message + 576, 5, "segments is 5" },
		{ &transaction, message + 580, 0x80000000, "segment size is 2147483648" },
		{ &transaction, message + 620, 1 << 30, "message size is 4294967296" },
		{ &transaction, message + 600, 1 << 30, "buffer bytes" },
		{ &sweep, message + 536, 0, "window is 0" },
		{ &sweep, message + 536, UINT32_MAX, "window is 4294967295" },
		{ &sweep, info + 28, MAX_IDLE + 1, "idle connections is 16385" },
		{ &sweep, info + 32, MAX_CPU + 1, "CPU is 1024" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		wire_encode_request(faults[i].command, info, message);
		put(faults[i].field, faults[i].value);
		assert_false(decode());
		assert_contains(reason, faults[i].reason);
	}
}

TEST(server_info_old_and_extended)
{
	struct server_info server;

	wire_encode_server_info(62001, "no memory", message);
	ASSERT_WORDS(message, 6, HOST_IS_LITTLE_ENDIAN, 62001);
	assert_true(wire_decode_server_info(message, &server, reason));
	assert_true(server.dialect.extended);
	assert_string_equal(server.failure, "no memory");

	memset(message + 24, 'x', WIRE_CONTROL_SIZE - 24);
	assert_true(wire_decode_server_info(message, &server, reason));
	assert_int_equal(strlen(server.failure), REASON_SIZE - 1);

	memset(message + 12, 0, 12);
	assert_true(wire_decode_server_info(message, &server, reason));
	assert_false(server.dialect.extended);
	assert_string_equal(server.failure, "");
	assert_int_equal(server.first_port, 62001);

	put(message, 7);
	assert_false(wire_decode_server_info(message, &server, reason));
}

TEST(descriptors_in_both_orders)
{
	const struct descriptor descriptor = { 0x01020304, 0x1112131415161718 };

	for (int little = 0; little <= 1; little++) {
		wire_encode_descriptor(descriptor, little, message);
		assert_memory_equal(message,
				    little ? "\x04\x03\x02\x01\x18\x17\x16\x15\x14\x13\x12\x11"
					   : "\x01\x02\x03\x04\x11\x12\x13\x14\x15\x16\x17\x18",
				    WIRE_DESCRIPTOR_SIZE);
		assert_int_equal(wire_decode_descriptor(message, little).context,
				 descriptor.context);
		assert_int_equal(wire_decode_descriptor(message, little).address,
				 descriptor.address);
	}
}

TEST(twelve_zeros_end_the_batches)
{
	wire_encode_batch((struct batch){ BATCH_STREAM, 8, 1 << 20 }, message);
	ASSERT_WORDS(message, 3, 8, 1 << 20);
	assert_int_equal(wire_decode_batch(message).count, 1 << 20);
	memset(message, 0, WIRE_BATCH_SIZE);
	assert_int_equal(wire_decode_batch(message).kind, BATCH_END);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(transaction_layout),
		cmocka_unit_test(transaction_round_trip),
		cmocka_unit_test(a_sweep_is_a_performance_test_to_an_old_server),
		cmocka_unit_test(a_big_endian_client_sends_its_depth_unswapped),
		cmocka_unit_test(bad_requests_are_refused),
		cmocka_unit_test(server_info_old_and_extended),
		cmocka_unit_test(descriptors_in_both_orders),
		cmocka_unit_test(twelve_zeros_end_the_batches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
