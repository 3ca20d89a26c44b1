/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds a provider's library, beside libdat2 or else on the dynamic loader's path. */
#include "dat/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "dat/loader_fault.h"
#include "dat/lock.h"
#include "dat/log.h"

/* Later opens stay out of the dynamic loader, whose state a concurrent fork can catch half-made. */
struct loaded {
	SLIST_ENTRY(loaded) link;
	struct dat_library library;
	char name[];
};

static SLIST_HEAD(, loaded) loaded_libraries; /* under the table lock */

static const char *own_name;
static char own_directory[PATH_MAX];

/* At once, because the name may be relative to a directory that the process later leaves. */
__attribute__((constructor)) static void locate_self(void)
{
	char path[PATH_MAX];
	Dl_info info;

	if (!dladdr(own_directory, &info))
		return;
	own_name = info.dli_fname;
	snprintf(path, sizeof(path), "%s", own_name);
	if (!realpath(dirname(path), own_directory))
		own_directory[0] = '\0';
}

/*
 * OFED DAPL's providers do not link to libdat2. They look for it in the global scope, where it
 * is not if the consumer opened it with RTLD_LOCAL.
 */
static void join_global_scope(void)
{
	void *self = dlopen(own_name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);

	if (self)
		dlclose(self);
}

static bool load(const struct dat_conf_entry *entry, struct dat_library *library,
		 struct dat_fault *fault)
{
	const char *name = entry->library;
	char beside[PATH_MAX];
	int length = snprintf(beside, sizeof(beside), "%s/%s", own_directory, name);
	void *handle;

	if (own_directory[0] && !strchr(name, '/') && length < PATH_MAX &&
	    access(beside, F_OK) == 0)
		name = beside;
	dat_log(DAT_LOG_PROVIDERS, "loading %s", name);

	join_global_scope();
	/* Local, because all providers export the same names. */
	handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!handle) {
		dat_explain_dlopen(entry, name, fault);
		return false;
	}
	library->init = (DAT_PROVIDER_INIT_FUNC)dlsym(handle, DAT_PROVIDER_INIT_FUNC_STR);
	library->fini = (DAT_PROVIDER_FINI_FUNC)dlsym(handle, DAT_PROVIDER_FINI_FUNC_STR);
	return true;
}

static bool recall(const char *name, struct dat_library *library)
{
	struct loaded *loaded;

	dat_lock_tables();
	SLIST_FOREACH(loaded, &loaded_libraries, link) {
		if (strcmp(loaded->name, name) == 0) {
			*library = loaded->library;
			break;
		}
	}
	dat_unlock_tables();
	return loaded;
}

static void remember(const char *name, const struct dat_library *library)
{
	size_t size = strlen(name) + 1;
	struct loaded *loaded = malloc(sizeof(*loaded) + size);

	if (!loaded)
		return;
	loaded->library = *library;
	memcpy(loaded->name, name, size);
	dat_lock_tables();
	SLIST_INSERT_HEAD(&loaded_libraries, loaded, link);
	dat_unlock_tables();
}

bool dat_library_load(const struct dat_conf_entry *entry, struct dat_library *library,
		      struct dat_fault *fault)
{
	if (recall(entry->library, library))
		return true;
	if (!load(entry, library, fault))
		return false;
	remember(entry->library, library);
	return true;
}
