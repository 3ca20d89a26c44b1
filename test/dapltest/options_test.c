/* SPDX-License-Identifier: BSD-2-Clause */
/* dapltest's arguments mean the same however they are spelt, and in a script however it is saved.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dapltest/clock.h"
#include "dapltest/options.h"
#include "unit.h"

static struct options options;
static const struct command *const command = &options.command;

static void parse(const char *line)
{
	struct script script = { 0 };
	char reason[REASON_SIZE];
	char *words[64] = { 0 };
	char text[512];
	char *rest = text;
	int count = 0;

	snprintf(text, sizeof(text), "dapltest%s%s", *line ? " " : "", line);
	while (rest)
		words[count++] = strsep(&rest, " ");
	if (!options_parse(&options, &script, count, words, reason))
		fail_msg("'%s' is refused: %s", line, reason);
	script_free(&script);
}

static void parse_script(const char *option, const char *text)
{
	int file = memfd_create("script", 0);
	char line[64];

	assert_int_equal(write(file, text, strlen(text)), strlen(text));
	snprintf(line, sizeof(line), "%s/proc/self/fd/%d", option, file);
	parse(line);
	close(file);
}

static void assert_operation(uint32_t index, struct operation expected)
{
	const struct operation *actual = &command->operations[index];

	assert_int_equal(actual->type, expected.type);
	assert_int_equal(actual->segment_size, expected.segment_size);
	assert_int_equal(actual->segments, expected.segments);
	assert_int_equal(actual->from_server, expected.from_server);
	assert_int_equal(actual->reap_late, expected.reap_late);
}

static void assert_is_the_example(void)
{
	assert_int_equal(command->test, TEST_TRANSACTION);
	assert_string_equal(command->server_name, "node1");
	assert_string_equal(command->adapter_name, "Ia#0");
	assert_int_equal(command->iterations, 100);
	assert_int_equal(command->qos, 2);
	assert_true(command->validate && command->debug && !command->poll);
	assert_int_equal(command->operation_count, 6);
	assert_operation(0, (struct operation){ TRANSFER_SEND, 256, 2, false, true });
	assert_operation(1, (struct operation){ TRANSFER_SEND, 4096, 1, true, true });
	assert_operation(2, (struct operation){ TRANSFER_READ, 8, 1, true, false });
	assert_operation(3, (struct operation){ TRANSFER_SEND, 4096, 1, true, false });
	assert_operation(4, (struct operation){ TRANSFER_SEND, 4096, 1, false, false });
	assert_operation(5, (struct operation){ TRANSFER_SEND, 4096, 1, true, false });
}

#define OPERATIONS "client SR 256 2 -f server SR -f server RR 8"

TEST(spellings)
{
	static const char *const lines[] = {
		"-T T -s node1 -D Ia#0 -i 100 -R LL -d -V " OPERATIONS,
		"-TTransaction -snode1 -DIa#0 -RLL -dVi100 " OPERATIONS,
		"--server=node1 --adapter Ia#0 --iterations 100 --qos ll --debug --validate "
		"--test transaction " OPERATIONS,
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		parse(lines[i]);
		assert_is_the_example();
	}
}

TEST(scripts)
{
	static const char *const texts[] = {
		"-T T -s node1 -D Ia#0 -i 100 -R LL -dV " OPERATIONS,
		"# a test\r\n\r\n-T T\r\n-s node1 # -s node2\r\n-D Ia#0\r\n-i 100 -R LL "
		"-dV\r\n" OPERATIONS "\r\n",
		"\xef\xbb\xbf-T\tT\t\t-s node1 \n\n  -D\tIa#0 #\r-i\n100 -R LL -dV " OPERATIONS
		"\n#",
		"-T t -s node1 -D Ia#0 -i 100 -R ll -dV CLIENT sr 256 2 -f Server Sr -f SERVER rr "
		"8\n",
	};
	static const char *const forms[] = { "-f ", "-f", "--script=" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		parse_script(forms[i % ARRAY_SIZE(forms)], texts[i]);
		assert_is_the_example();
	}
}

TEST(defaults)
{
	parse("");
	assert_int_equal(command->test, TEST_SERVER);
	assert_int_equal(command->port, 62000);
	assert_string_equal(command->adapter_name, "");

	parse("-T S -R BE");
	assert_int_equal(command->qos, 0);

	parse("-T P -s h RW");
	assert_int_equal(command->iterations, 1000);
	assert_int_equal(command->depth, UINT32_MAX);
	assert_false(command->poll);
	assert_operation(0, (struct operation){ TRANSFER_WRITE, 4096, 1, false, false });
}

TEST(letters_follow_the_test)
{
	parse("-m p -T P -s h -p 7 -R PM RR");
	assert_true(command->poll);
	assert_int_equal(command->depth, 7);
	assert_int_equal(command->qos, 8);

	parse("-T L -m 25 -w 3");
	assert_int_equal(options.ceiling, 25);
	assert_int_equal(command->endpoints, 3);

	parse("-T F -f pz -s h -i 5 -t 2 -v 9 case1 case2");
	assert_int_equal(command->test, TEST_FUNCTIONAL);
	assert_int_equal(options.operand_count, 2);
}

TEST(sweep_options)
{
	static const uint32_t sizes[] = { 3, 1024, 2048, 4096, 1 << 20, 1 << 30 };

	parse("-T sweep");
	assert_int_equal(command->test, TEST_SWEEP);
	assert_true(command->poll);
	assert_int_equal(options.sweep.iterations, 0);

	parse("--sweep --sizes 3,1k:5000,\t1M,1g --operations Send,READ --measure bandwidth "
	      "--time 1.5 -i 9 --blocking --cpu 0 --peer-cpu 1 --idle 1000");
	assert_int_equal(options.sweep.size_count, ARRAY_SIZE(sizes));
	assert_memory_equal(options.sweep.sizes, sizes, sizeof(sizes));
	assert_int_equal(options.sweep.transfers, 1 << TRANSFER_SEND | 1 << TRANSFER_READ);
	assert_int_equal(options.sweep.measures, MEASURE_BANDWIDTH);
	assert_int_equal(options.sweep.row_ns, 1500 * NS_PER_MS);
	assert_int_equal(options.sweep.iterations, 9);
	assert_false(command->poll);
	assert_int_equal(options.cpu, 0);
	assert_int_equal(command->server_cpu, 1);
	assert_int_equal(command->idle_connections, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spellings),	 cmocka_unit_test(scripts),
		cmocka_unit_test(defaults),	 cmocka_unit_test(letters_follow_the_test),
		cmocka_unit_test(sweep_options),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
