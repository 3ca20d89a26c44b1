/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the objects that the stand-ins saw made and not freed, and asks the kernel for the rest. */
#include "ledger.h"

#include <dirent.h>
#include <stdlib.h>

#include "dapl/object.h"
#undef ARRAY_SIZE
#include "test/conformance/fixture/fixture.h"

#define NEWEST_SHOWN 12

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct entry {
	const struct call *call;
	/* Inverted, or LeakSanitizer would find the object here and miss its leak. */
	word hidden;
} entries[4096];
static size_t entry_count;

void ledger_add(const struct call *call, word object)
{
	if (!object)
		return;
	pthread_mutex_lock(&mutex);
	if (entry_count == ARRAY_SIZE(entries))
		abort();
	entries[entry_count++] = (struct entry){ call, ~object };
	pthread_mutex_unlock(&mutex);
}

void ledger_remove(word object)
{
	pthread_mutex_lock(&mutex);
	for (size_t i = entry_count; i-- > 0;) {
		if (entries[i].hidden == ~object) {
			memmove(&entries[i], &entries[i + 1],
				(--entry_count - i) * sizeof(*entries));
			break;
		}
	}
	pthread_mutex_unlock(&mutex);
}

/* The core keeps the memory of freed objects, in order to recognise their handles. */
static bool is_retired(const struct entry *entry)
{
	return !strcmp(entry->call->name, "aligned_alloc") &&
	       !((const struct dapl_object *)~entry->hidden)->tag;
}

static size_t count_files(const char *path)
{
	DIR *const folder = opendir(path);
	size_t count = 0;

	assert_non_null(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

struct holdings ledger_count(void)
{
	struct holdings held = { .descriptors = count_files("/proc/self/fd"),
				 .threads = count_files("/proc/self/task") };

	pthread_mutex_lock(&mutex);
	for (size_t i = 0; i < entry_count; i++)
		held.objects += !is_retired(&entries[i]);
	pthread_mutex_unlock(&mutex);
	return held;
}

void ledger_print(void)
{
	pthread_mutex_lock(&mutex);
	for (size_t i = entry_count, shown = 0; i-- > 0 && shown < NEWEST_SHOWN;) {
		if (!is_retired(&entries[i])) {
			print_message("# still held: from %s\n", entries[i].call->name);
			shown++;
		}
	}
	pthread_mutex_unlock(&mutex);
}

void holds_result(const struct call *call, const word *arguments, word result)
{
	(void)arguments;
	if (result != call->failure)
		ledger_add(call, result);
}

void holds_first_output(const struct call *call, const word *arguments, word result)
{
	if ((int)result == 0)
		ledger_add(call, *(const word *)arguments[0]);
}

void holds_second_output(const struct call *call, const word *arguments, word result)
{
	holds_first_output(call, arguments + 1, result);
}

/* Before the call, after which another thread may be given the same address. */
struct call *gives_up_first(struct call *call, word *arguments)
{
	ledger_remove(arguments[0]);
	return call;
}
