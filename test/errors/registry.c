/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What libdat2 and libdat.so.1 do at their first use: read dat.conf, find the host's adapters and
 * load a provider. This process itself never uses them, so each child starts from nothing.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "injector/sweep.h"

#define MOST_LISTED 16
#define SOFT_ENTRY(name, version, library) \
	name " " version " nonthreadsafe default " library " dapl.2.0 \"127.0.0.1 0\" \"\"\n"

/* These three calls are alike in both versions of the API. */
static struct api {
	__typeof__(&dat_registry_list_providers) list;
	__typeof__(&dat_ia_openv) open;
	__typeof__(&dat_ia_close) close;
	DAT_UINT32 major, minor;
} api;
/* What a run without a fault lists. */
static DAT_COUNT *usual_count;
static const char *const *names;

static void use_library(const char *file, DAT_UINT32 major, DAT_UINT32 minor)
{
	void *const library = dlopen(file, RTLD_NOW);

	assert_non_null(library);
	api = (struct api){ dlsym(library, "dat_registry_list_providers"),
			    dlsym(library, "dat_ia_openv"), dlsym(library, "dat_ia_close"), major,
			    minor };
	usual_count = mmap(NULL, sizeof(*usual_count), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(usual_count, MAP_FAILED);
}

static void write_file(const char *path, const char *text)
{
	FILE *const file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static void write_conf(void)
{
	static const char *const entries[] = { "old", "second", "fragment", "ofa-v2-soft", NULL };

	assert_int_equal(chdir(getenv("TMPDIR") ?: "TMPDIR is not set"), 0);
	write_file("dat.conf", SOFT_ENTRY("old", "u1.2", "libdaplsoft.so.2")
				       SOFT_ENTRY("old", "u2.0", "libdaplsoft.so.2")
					       SOFT_ENTRY("second", "u2.0", "libdaplsoft.so.2"));
	mkdir("dat.conf.d", 0700);
	write_file("dat.conf.d/more.conf", SOFT_ENTRY("fragment", "u2.0", "libdaplsoft.so.2"));
	setenv("DAT_OVERRIDE", "dat.conf", true);
	names = entries;
}

/* A list that is cut short would make a job choose the wrong adapter. */
static bool list_adapters(void)
{
	DAT_PROVIDER_INFO entries[MOST_LISTED], *list[MOST_LISTED];
	DAT_COUNT count;

	for (size_t i = 0; i < MOST_LISTED; i++)
		list[i] = &entries[i];
	begin_faults();
	attempt(api.list(MOST_LISTED, &count, list));
	assert_true(count > 0);
	*usual_count = *usual_count ?: count;
	assert_int_equal(count, *usual_count);
	return true;
}

static bool open_adapters(void)
{
	begin_faults();
	for (const char *const *name = names; *name; name++) {
		DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
		DAT_IA_HANDLE ia;

		attempt(api.open((char *)*name, 8, &async_evd, &ia, api.major, api.minor,
				 DAT_FALSE));
		attempt(api.close(ia, DAT_CLOSE_GRACEFUL_FLAG));
	}
	return true;
}

#define TEST_OF_BOTH_LIBRARIES(name) \
	static void name(void); \
	TEST(name##_in_libdat2, .bare = true) \
	{ \
		use_library("libdat2.so.2", 2, 0); \
		name(); \
	} \
	TEST(name##_in_libdat1, .bare = true) \
	{ \
		use_library("libdat.so.1", 1, 2); \
		name(); \
	} \
	static void name(void)

TEST_OF_BOTH_LIBRARIES(listing_a_file)
{
	write_conf();
	sweep_afresh(list_adapters, NULL);
}

TEST_OF_BOTH_LIBRARIES(opening)
{
	write_conf();
	sweep_afresh(open_adapters, NULL);
}

TEST_OF_BOTH_LIBRARIES(listing_the_host)
{
	unsetenv("DAT_OVERRIDE");
	sweep_afresh(list_adapters, NULL);
}
