/* SPDX-License-Identifier: BSD-2-Clause */
/* datctl: reads the command line, and runs a command. */
#include <err.h>
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include <dat2/udat.h>

#include "datctl/command.h"

static const struct command *const commands[] = {
	&list_command, &info_command, &env_command, &check_command, &generate_command,
};

static void print_help(void)
{
	puts("Usage: datctl COMMAND [OPTION...]\n\n"
	     "Shows, checks and writes the adapter names that DAT programs open.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %s %-*s%s\n", commands[i]->name, 19 - (int)strlen(commands[i]->name),
		       commands[i]->arguments, commands[i]->summary);
	puts("\n"
	     "  -j, --json          print JSON\n"
	     "  -o, --output FILE   generate: replace FILE atomically, and keep a backup\n"
	     "  -v, --verbose       let the libraries print, on stderr\n"
	     "  -h, --help          print this help\n"
	     "  -V, --version       print the version\n\n"
	     "DAT_OVERRIDE=FILE selects another dat.conf.\n"
	     "The status is 0 if all is well, 1 if not, and 2 for bad usage.");
}

static _Noreturn void finish(int status)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	exit(status);
}

static _Noreturn void refuse(const char *problem, const char *word)
{
	complain("%s%s; see datctl --help", problem, word);
	exit(EXIT_USAGE);
}

static void parse_options(int argc, char *argv[], struct options *options)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'j' },    { "output", required_argument, NULL, 'o' },
		{ "verbose", no_argument, NULL, 'v' }, { "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' }, { 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, ":jo:vhV", known, NULL)) != -1) {
		switch (option) {
		case 'j':
			options->json = true;
			break;
		case 'o':
			options->output = optarg;
			break;
		case 'v':
			options->verbose = true;
			break;
		case 'h':
			print_help();
			finish(EXIT_SUCCESS);
		case 'V':
			puts("datctl " PROJECT_VERSION);
			finish(EXIT_SUCCESS);
		case ':':
			refuse("a file must follow ", argv[optind - 1]);
		default:
			refuse("bad option ", optopt && strncmp(argv[optind - 1], "--", 2) != 0
						      ? (char[]){ '-', (char)optopt, '\0' }
						      : argv[optind - 1]);
		}
	}
}

static const struct command *parse_command(int count, char *words[], struct options *options)
{
	const struct command *command = NULL;

	if (count == 0)
		refuse("name a command", "");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcasecmp(commands[i]->name, words[0]) == 0)
			command = commands[i];
	}
	if (!command)
		refuse("there is no command ", words[0]);
	if (count - 1 < command->least_names)
		refuse("an adapter's name must follow ", command->name);
	if (count - 1 > command->most_names)
		refuse("unexpected argument ", words[1 + command->most_names]);
	if (options->output && command != &generate_command)
		refuse("--output does not apply to ", command->name);
	if (options->output && !*options->output)
		refuse("a file must follow ", "--output");
	options->name = words[1];
	if (options->name && (!*options->name || strlen(options->name) >= DAT_NAME_MAX_LENGTH))
		refuse("an adapter's name has 1 to 255 bytes", "");
	return command;
}

static void *allocate(size_t size)
{
	return must(malloc(size));
}

int main(int argc, char *argv[])
{
	struct options options = { 0 };
	const struct command *command;
	json_t *document;
	bool ok;

	setlocale(LC_CTYPE, "C.UTF-8");
	json_set_alloc_funcs(allocate, free);
	parse_options(argc, argv, &options);
	command = parse_command(argc - optind, argv + optind, &options);

	document = command->run(&options);
	ok = json_is_true(json_object_get(document, "ok"));
	if (options.json) {
		json_dumpf(document, stdout, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_ENSURE_ASCII);
		putchar('\n');
	} else {
		command->print(document);
	}
	json_decref(document);
	finish(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}
