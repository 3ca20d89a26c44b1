/* SPDX-License-Identifier: BSD-2-Clause */
/* Ends as Open MPI does: unloads the plugin that links the DAT library, with connections open. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "plugin.h"

#define DEADLINE_SECONDS 60

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: mpi-unload PLUGIN IA");
	alarm(DEADLINE_SECONDS);

	void *const plugin = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
	__typeof__(plugin_start) *const start = plugin ? dlsym(plugin, "plugin_start") : NULL;

	if (!start)
		errx(EXIT_FAILURE, "%s", dlerror());

	const uint8_t *const last_byte = start(argv[2]);

	if (dlclose(plugin) || dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
		errx(EXIT_FAILURE, "the plugin was not unloaded");
	/* The provider's thread has work to do, and crashes if its code has gone. */
	while (!__atomic_load_n(last_byte, __ATOMIC_ACQUIRE))
		usleep(1000);
	usleep(2 * PLUGIN_TIMEOUT_US);
	if (!dlopen("libdat2.so.2", RTLD_NOW | RTLD_NOLOAD))
		errx(EXIT_FAILURE, "libdat2 was unloaded");
	return EXIT_SUCCESS;
}
