/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs one scale measurement, on whichever libdat2 the loader finds. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/scale/scale.h"

enum {
	MOST = 1000000
};

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*measure)(char *ia_name, uint32_t count);
	} measurements[] = { { "connections", measure_connections },
			     { "one-by-one", measure_one_by_one },
			     { "all-to-all", measure_all_to_all },
			     { "cycles", measure_cycles } };
	char *end = NULL;
	const unsigned long count = argc == 4 ? strtoul(argv[3], &end, 10) : 0;
	Dl_info library;

	for (size_t i = 0; i < sizeof(measurements) / sizeof(*measurements); i++) {
		if (!count || count > MOST || *end || strcmp(argv[1], measurements[i].name) != 0)
			continue;
		measurements[i].measure(argv[2], (uint32_t)count);
		/* So that the caller can tell whose figures those are. */
		if (dladdr(dlsym(RTLD_DEFAULT, "dat_ia_close"), &library))
			puts(library.dli_fname);
		return 0;
	}
	errx(2,
	     "usage: scale connections|one-by-one|all-to-all|cycles IA COUNT, with a count of 1 to "
	     "%d",
	     MOST);
}
