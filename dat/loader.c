/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds a provider's library, beside libdat2 or else on the dynamic loader's path. */
#include "dat/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "dat/log.h"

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

bool dat_library_load(const char *name, struct dat_library *library)
{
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
	if (!handle)
		return false;
	library->init = (DAT_PROVIDER_INIT_FUNC)dlsym(handle, DAT_PROVIDER_INIT_FUNC_STR);
	library->fini = (DAT_PROVIDER_FINI_FUNC)dlsym(handle, DAT_PROVIDER_FINI_FUNC_STR);
	return true;
}
