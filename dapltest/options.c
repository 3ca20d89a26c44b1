/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the arguments into options. What a letter means may depend on the test. */
#include "dapltest/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "dapltest/clock.h"
#include "dapltest/values.h"

#define DEFAULT_PORT 62000
#define DEFAULT_ITERATIONS 1000
#define DEFAULT_CEILING 1000
#define MAX_CEILING 100000000
#define DEFAULT_WINDOW 64
#define DEFAULT_SIZES "8,64,256,1K,4K,16K,64K,256K,1M"
#define DEFAULT_ROW_NS (400 * NS_PER_MS)
#define DEFAULT_TIMEOUT_NS (30 * NS_PER_S)

/* In the order of enum test_type. */
#define TEST_LETTERS "STPLQFB"

enum {
	OPT_BLOCKING = 256,
	OPT_CPU,
	OPT_GROUP,
	OPT_IDLE,
	OPT_JSON,
	OPT_MAX,
	OPT_MEASURE,
	OPT_OPERATIONS,
	OPT_PEER_CPU,
	OPT_SCRIPT,
	OPT_SIZES,
	OPT_SWEEP,
	OPT_TIME,
	OPT_TIMEOUT,
	OPT_VERSION,
};

struct rule {
	int key;
	int has_value;
	const char *name;
	const char *tests;
};

static const struct rule rules[] = {
	{ 'T', true, "test", TEST_LETTERS },
	{ 'D', true, "adapter", TEST_LETTERS },
	{ 'n', true, "port", TEST_LETTERS },
	{ 'R', true, "qos", TEST_LETTERS },
	{ 'd', false, "debug", TEST_LETTERS },
	{ 'h', false, "help", TEST_LETTERS },
	{ 's', true, "server", "TPQFB" },
	{ 'i', true, "iterations", "TPFB" },
	{ 't', true, "threads", "TF" },
	{ 'w', true, "endpoints", "TL" },
	{ 'V', false, "validate", "TB" },
	{ 'P', false, "poll", "TPB" },
	{ 'r', false, "rsp", "T" },
	{ 'm', true, "mode", "PLB" },
	{ 'p', true, "window", "PB" },
	{ 'f', true, "feature", "F" },
	{ 'v', true, "vis", "F" },
	{ OPT_BLOCKING, false, "blocking", "TPB" },
	{ OPT_CPU, true, "cpu", "STPB" },
	{ OPT_GROUP, true, "group", "B" },
	{ OPT_IDLE, true, "idle", "B" },
	{ OPT_JSON, false, "json", TEST_LETTERS },
	{ OPT_MAX, true, "max", "L" },
	{ OPT_MEASURE, true, "measure", "B" },
	{ OPT_OPERATIONS, true, "operations", "B" },
	{ OPT_PEER_CPU, true, "peer-cpu", "B" },
	{ OPT_SCRIPT, true, "script", "" },
	{ OPT_SIZES, true, "sizes", "B" },
	{ OPT_SWEEP, false, "sweep", TEST_LETTERS },
	{ OPT_TIME, true, "time", "B" },
	{ OPT_TIMEOUT, true, "timeout", TEST_LETTERS },
	{ OPT_VERSION, false, "version", TEST_LETTERS },
};

/* An option as it was typed. */
struct setting {
	const struct rule *rule;
	const char *value;
	char spelling[32];
};

struct scanner {
	int argc;
	char **argv;
	char letters[2 * ARRAY_SIZE(rules) + 3];
	struct option names[ARRAY_SIZE(rules) + 1];
};

static void scanner_start(struct scanner *scanner, int argc, char **argv)
{
	char *letter;

	/* Stop at the first operand, since the transaction test has a -f among its own. */
	*scanner = (struct scanner){ .argc = argc, .argv = argv, .letters = "+:" };
	letter = strchr(scanner->letters, '\0');
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		scanner->names[i] =
			(struct option){ rules[i].name, rules[i].has_value, NULL, rules[i].key };
		if (rules[i].key < OPT_BLOCKING) {
			*letter++ = (char)rules[i].key;
			if (rules[i].has_value)
				*letter++ = ':';
		}
	}
	optind = 0;
}

/* False after the last option, or with a reason. */
static bool scan(struct scanner *scanner, struct setting *setting, char *reason)
{
	const char *word = scanner->argv[MAX(optind, 1)];
	int key = getopt_long(scanner->argc, scanner->argv, scanner->letters, scanner->names, NULL);
	bool is_long;

	if (key == -1)
		return false;
	is_long = word[1] == '-';
	if (key == ':')
		return refuse(reason, "%s needs a value", word);
	if (key == '?' && !is_long)
		return refuse(reason, "unknown option -%c", optopt);
	if (key == '?')
		return refuse(reason,
			      optopt ? "%s takes no value" : "unknown or ambiguous option %s",
			      word);

	for (setting->rule = rules; setting->rule->key != key;)
		setting->rule++;
	setting->value = optarg;
	if (is_long)
		snprintf(setting->spelling, sizeof(setting->spelling), "--%s", setting->rule->name);
	else
		snprintf(setting->spelling, sizeof(setting->spelling), "-%c", key);
	return true;
}

/* Scripts give any word with the right first letter. */
static bool parse_test(const char *text, enum test_type *test, char *reason)
{
	static const char letters[] = TEST_LETTERS;
	const char *letter = strchr(letters, toupper((unsigned char)*text));

	if (!*text || !letter)
		return refuse(reason, "the test must be one of S, T, P, Q, L, F and B, not '%s'",
			      text);
	*test = strcasecmp(text, "sweep") ? (enum test_type)(letter - letters) : TEST_SWEEP;
	return true;
}

static bool parse_name(const struct setting *setting, char name[MAX_NAME + 1], char *reason)
{
	size_t length = strlen(setting->value);

	if (!length || length > MAX_NAME)
		return refuse(reason, "%s takes a name of 1 to %d bytes", setting->spelling,
			      MAX_NAME);
	memcpy(name, setting->value, length + 1);
	return true;
}

static bool apply_sweep(struct options *options, const struct setting *setting, char *reason)
{
	struct command *command = &options->command;
	struct sweep_plan *plan = &options->sweep;
	const char *what = setting->spelling;
	const char *value = setting->value;

	switch (setting->rule->key) {
	case OPT_GROUP:
		return parse_number(what, value, 1, UINT16_MAX, &plan->group, reason);
	case OPT_IDLE:
		return parse_number(what, value, 0, MAX_IDLE, &command->idle_connections, reason);
	case OPT_MEASURE:
		return parse_word_list(what, value, "latency|bandwidth", &plan->measures, reason);
	case OPT_OPERATIONS:
		return parse_word_list(what, value, "read|write|send", &plan->transfers, reason);
	case OPT_PEER_CPU:
		return parse_number(what, value, 0, MAX_CPU, &command->server_cpu, reason);
	case OPT_SIZES:
		return parse_sizes(value, plan, reason);
	case OPT_TIME:
		return parse_seconds(what, value, &plan->row_ns, reason);
	default:
		return true;
	}
}

static bool apply_value(struct options *options, const struct setting *setting, char *reason)
{
	struct command *command = &options->command;
	bool sweep = command->test == TEST_SWEEP;
	const char *what = setting->spelling;
	const char *value = setting->value;
	int key = setting->rule->key;
	uint32_t number = 0;

	switch (key == 'm' && command->test == TEST_LIMIT ? OPT_MAX : key) {
	case 'D':
		return parse_name(setting, command->adapter_name, reason);
	case 's':
		return parse_name(setting, command->server_name, reason);
	case 'n':
		options->port_given = true;
		return parse_number(what, value, 1, INT32_MAX, &command->port, reason);
	case 'R':
		if (!parse_word(what, value, "BE|HT|LL|EC|PM", &number, reason))
			return false;
		command->qos = (1U << number) / 2;
		return true;
	case 'i':
		return parse_number(what, value, 1, UINT32_MAX,
				    sweep ? &options->sweep.iterations : &command->iterations,
				    reason);
	case 't':
		return parse_number(what, value, 1, MAX_THREADS, &command->threads, reason);
	case 'w':
		return parse_number(what, value, 1, MAX_ENDPOINTS, &command->endpoints, reason);
	case 'm':
		command->poll = tolower((unsigned char)*value) == 'p';
		return parse_word(what, value, "b|p|blocking|polling", &number, reason);
	case 'p':
		return parse_number(what, value, 1, sweep ? MAX_WINDOW : UINT32_MAX,
				    &command->depth, reason);
	case 'f':
		options->feature = value;
		return true;
	case 'v':
		return parse_number(what, value, 0, UINT32_MAX, &number, reason);
	case OPT_MAX:
		return parse_number(what, value, 1, MAX_CEILING, &options->ceiling, reason);
	case OPT_CPU:
		return parse_number(what, value, 0, MAX_CPU, &options->cpu, reason);
	case OPT_TIMEOUT:
		return parse_seconds(what, value, &options->timeout_ns, reason);
	default:
		return apply_sweep(options, setting, reason);
	}
}

static bool apply(struct options *options, const struct setting *setting, char *reason)
{
	struct command *command = &options->command;
	char test = TEST_LETTERS[command->test];
	int key = setting->rule->key;

	if (!strchr(setting->rule->tests, test))
		return refuse(reason, "%s does not apply to -T %c", setting->spelling, test);
	if (setting->rule->has_value)
		return apply_value(options, setting, reason);

	command->debug |= key == 'd';
	command->validate |= key == 'V';
	command->use_rsp |= key == 'r';
	options->json |= key == OPT_JSON;
	if (key == 'P' || key == OPT_BLOCKING)
		command->poll = key == 'P';
	return true;
}

static void set_defaults(struct options *options, enum test_type test, char *reason)
{
	*options = (struct options){
		.command = { .test = test,
			     .port = DEFAULT_PORT,
			     .iterations = DEFAULT_ITERATIONS,
			     .poll = test == TEST_SWEEP,
			     .threads = 1,
			     .endpoints = 1,
			     .depth = test == TEST_SWEEP ? DEFAULT_WINDOW : UINT32_MAX,
			     .server_cpu = ANY_CPU },
		.sweep = { .transfers = ~0U,
			   .measures = MEASURE_LATENCY | MEASURE_BANDWIDTH,
			   .row_ns = DEFAULT_ROW_NS },
		.timeout_ns = DEFAULT_TIMEOUT_NS,
		.cpu = ANY_CPU,
		.ceiling = DEFAULT_CEILING,
	};
	parse_sizes(DEFAULT_SIZES, &options->sweep, reason);
}

static bool take_operands(struct options *options, char *const *words, int count, char *reason)
{
	struct command *command = &options->command;
	char test = TEST_LETTERS[command->test];

	options->operands = words;
	options->operand_count = count;
	if (strchr("SQB", test) && count)
		return refuse(reason, "unexpected '%s': -T %c takes no operands", words[0], test);
	if (strchr("TP", test) &&
	    !(parse_operations(words, count, command, reason) && command_check(command, reason)))
		return false;
	if (strchr("TPQ", test) && !*command->server_name)
		return refuse(reason, "-T %c needs the server's name or address: -s HOST", test);
	return true;
}

/* What must be known before the other options can be read. */
struct outline {
	enum test_type test;
	bool has_test;
	const char *script;
	int settings;
};

static bool scan_outline(struct options *options, struct outline *outline, int argc, char **argv,
			 char *reason)
{
	const char *feature = NULL;
	struct scanner scanner;
	struct setting setting = { .rule = rules, .value = "" };

	*outline = (struct outline){ .test = TEST_SERVER, .has_test = argc <= 1 };
	for (scanner_start(&scanner, argc, argv); scan(&scanner, &setting, reason);) {
		int key = setting.rule->key;

		outline->settings++;
		options->help |= key == 'h';
		options->version |= key == OPT_VERSION;
		outline->has_test |= key == 'T' || key == OPT_SWEEP;
		if (key == 'T' && !parse_test(setting.value, &outline->test, reason))
			return false;
		if (key == OPT_SWEEP)
			outline->test = TEST_SWEEP;
		else if (key == OPT_SCRIPT)
			outline->script = setting.value;
		else if (key == 'f')
			feature = setting.value;
	}
	if (!outline->has_test && !outline->script)
		outline->script = feature;
	if (!*reason && outline->script && (outline->settings > 1 || optind < argc))
		refuse(reason, "give a script file alone, or choose a test with -T");
	return !*reason;
}

bool options_parse(struct options *options, struct script *script, int argc, char **argv,
		   char reason[REASON_SIZE])
{
	struct outline outline;
	struct scanner scanner;
	struct setting setting = { .rule = rules, .value = "" };

	*reason = '\0';
	*options = (struct options){ 0 };
	if (!scan_outline(options, &outline, argc, argv, reason))
		return false;
	if (outline.script) {
		if (!script_read(script, outline.script, reason))
			return false;
		argc = script->count;
		argv = script->words;
		if (!scan_outline(options, &outline, argc, argv, reason))
			return false;
		if (outline.script)
			return refuse(reason, "a script file cannot name another");
	}
	if (options->help || options->version)
		return true;
	if (!outline.has_test)
		return refuse(reason, "choose a test with -T (a capital T), or --sweep");

	set_defaults(options, outline.test, reason);
	for (scanner_start(&scanner, argc, argv); scan(&scanner, &setting, reason);)
		if (!apply(options, &setting, reason))
			return false;
	return take_operands(options, argv + optind, argc - optind, reason);
}
