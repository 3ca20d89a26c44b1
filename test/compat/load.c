/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Usage: load IA {local|global LIBRARY PLUGIN}...
 * Opens each library ("-" for none) and its plugin in that scope, then runs all the plugins twice.
 * If IA is "-", prints the first library's listing instead, as Open MPI reads it.
 */
#include <dlfcn.h>
#include <err.h>
#include <string.h>

#include <dat/udat.h>

#define MAX_LISTED 8
#define MAX_PLUGINS 4

static void *load(const char *scope, const char *name)
{
	void *handle;

	if (strcmp(name, "-") == 0)
		return NULL;
	handle =
		dlopen(name, RTLD_LAZY | (strcmp(scope, "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
	if (!handle)
		errx(1, "%s", dlerror());
	return handle;
}

static int list(void *library)
{
	__typeof__(dat_registry_list_providers) *call =
		dlsym(library, "dat_registry_list_providers");
	DAT_PROVIDER_INFO entries[MAX_LISTED], *pointers[MAX_LISTED];
	DAT_COUNT count;

	for (int i = 0; i < MAX_LISTED; i++)
		pointers[i] = &entries[i];
	if (call(MAX_LISTED, &count, pointers) != DAT_SUCCESS)
		errx(1, "the listing failed");
	for (int i = 0; i < count; i++)
		printf("%s[%u.%u]\n", entries[i].ia_name, entries[i].dapl_version_major,
		       entries[i].dapl_version_minor);
	return 0;
}

int main(int argc, char **argv)
{
	void *libraries[MAX_PLUGINS], *plugins[MAX_PLUGINS];
	int count = 0;

	for (int i = 2; i + 2 < argc && count < MAX_PLUGINS; i += 3, count++) {
		libraries[count] = load(argv[i], argv[i + 1]);
		plugins[count] = load(argv[i], argv[i + 2]);
	}
	if (!count)
		errx(2, "nothing to load");
	if (strcmp(argv[1], "-") == 0)
		return list(libraries[0]);
	for (int i = 0; i < 2 * count; i++) {
		const char *(*consume)(void *, char *) = dlsym(plugins[i % count], "consume");
		const char *fault = consume(libraries[i % count], argv[1]);

		if (fault)
			errx(1, "plugin %d: not true: %s", i % count + 1, fault);
	}
	return 0;
}
