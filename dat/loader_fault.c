/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts out the dynamic loader's complaints. */
#include "dat/loader_fault.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dat2/dat_registry.h>

#include "common/macros.h"
#include "common/status.h"

#define NOT_LOADED dat_error(DAT_PROVIDER_NOT_FOUND, DAT_NO_SUBTYPE)

/* The linker's name for this library's own header. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static bool is_foreign(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ElfW(Ehdr) header;
	bool is_elf;

	if (fd < 0)
		return false;
	is_elf = read(fd, &header, sizeof(header)) == sizeof(header) &&
		 memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
	close(fd);
	return is_elf && (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
			  header.e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA] ||
			  header.e_machine != __ehdr_start.e_machine);
}

/* The caller frees it. */
static Dl_serinfo *get_search_path(void)
{
	void *program = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size, *folders = NULL;

	if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0)
		folders = malloc(size.dls_size);
	if (folders) {
		*folders = size;
		dlinfo(program, RTLD_DI_SERINFO, folders);
	}
	dlclose(program);
	return folders;
}

/* The loader passes over a library for another processor, and then says that there is none. */
static bool find_foreign(const char *file, char path[PATH_MAX])
{
	Dl_serinfo *folders;
	bool found = false;

	snprintf(path, PATH_MAX, "%s", file);
	if (strchr(file, '/'))
		return is_foreign(path);
	folders = get_search_path();
	for (unsigned int i = 0; folders && i < folders->dls_cnt && !found; i++) {
		snprintf(path, PATH_MAX, "%s/%s", folders->dls_serpath[i].dls_name, file);
		found = is_foreign(path);
	}
	free(folders);
	return found;
}

static void advise(const struct dat_conf_entry *entry, const char *action, struct dat_fault *fault)
{
	if (entry->path)
		dat_fault_advise(fault, "%s, or correct field 5 in %s", action, entry->path);
	else
		dat_fault_advise(fault, "%s, or take a name from `datctl list`", action);
}

/* The loader gives its errno only in words. */
static void note_error_in(const char *complaint)
{
	static const int errors[] = { ENOMEM, EMFILE, ENFILE };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		if (strstr(complaint, strerror(errors[i])))
			dat_note_error(errors[i]);
	}
}

void dat_explain_dlopen(const struct dat_conf_entry *entry, const char *file,
			struct dat_fault *fault)
{
	char error[PATH_MAX + DAT_FAULT_TEXT], path[PATH_MAX];
	size_t length = strlen(file);
	bool blames_file, not_found;

	snprintf(error, sizeof(error), "%s", dlerror() ?: "");
	note_error_in(error);
	blames_file = strncmp(error, file, length) == 0 && error[length] == ':';
	not_found = strstr(error, strerror(ENOENT));

	if (blames_file && find_foreign(file, path)) {
		dat_fault_set(fault, NOT_LOADED, "library-architecture",
			      "the provider %s is built for another architecture", path);
		advise(entry, "install the build for this program's processor", fault);
	} else if (blames_file && not_found) {
		dat_fault_set(fault, NOT_LOADED, "library-missing",
			      "the provider %s is not installed", file);
		advise(entry, "install it and run `ldconfig`", fault);
	} else if (not_found) {
		dat_fault_set(fault, NOT_LOADED, "library-dependency",
			      "the provider %s needs %.*s, which is not installed", file,
			      (int)strcspn(error, ":"), error);
		advise(entry, "install that and run `ldconfig`", fault);
	} else if (strstr(error, "undefined symbol") || strstr(error, ": version `")) {
		dat_fault_set(fault, NOT_LOADED, "library-symbol", "cannot load a provider: %s",
			      error);
		advise(entry, "rebuild it for this host's libraries (`ldd -r` shows what it lacks)",
		       fault);
	} else {
		dat_fault_set(fault, NOT_LOADED, "library-invalid", "cannot load a provider: %s",
			      error);
		advise(entry, "reinstall it", fault);
	}
}

void dat_explain_not_provider(const struct dat_conf_entry *entry, struct dat_fault *fault)
{
	dat_fault_set(fault, NOT_LOADED, "library-invalid", "%s is not a provider: it has no %s",
		      entry->library, DAT_PROVIDER_INIT_FUNC_STR);
	advise(entry, "reinstall it", fault);
}
