/* SPDX-License-Identifier: BSD-2-Clause */
/* Listing, matching, opening and handles, on the fake provider: also under threads and forks. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <dat2/dat_ib_extensions.h>

#include "common/status.h"
#include "dat/handle.h"
#include "test/registry/fake_provider.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define NOT_FOUND(subtype) dat_error(DAT_PROVIDER_NOT_FOUND, subtype)
#define BAD_IA dat_bad_handle(DAT_INVALID_HANDLE_IA)

static const struct {
	const char *key, *params;
} lines[] = {
	{ "plain u2.0 nonthreadsafe default", "plain" },
	{ "many u2.2 nonthreadsafe default", "2.2 0" },
	{ "many u2.0 threadsafe default", "safe 0" },
	{ "many u2.1 nonthreadsafe default", "2.1 0" },
	{ "many u2.0 nonthreadsafe default", "exact 0" },
	{ "safe u2.1 threadsafe default", "safe 0" },
	{ "old u1.2 nonthreadsafe default", "old 0" },
	{ "left u2.0 nonthreadsafe default", "right" },
	{ "right u2.0 nonthreadsafe default", "left" },
	{ "suitor u2.0 nonthreadsafe default", "left" },
	{ "absent u2.0 nonthreadsafe default", "absent 0" },
	{ "broken u2.0 nonthreadsafe default", "broken 0" },
	/* These are not listed. */
	{ "plain u2.0 nonthreadsafe default", "repeat 0" },
	{ "spare u2.0 nonthreadsafe nondefault", "spare 0" },
	{ "kernel k2.0 nonthreadsafe default", "kernel 0" },
};
#define LISTED 12

static __typeof__(fake_running) *running;

static int write_conf(__attribute__((unused)) void **state)
{
	char program[PATH_MAX], library[PATH_MAX], path[32];
	int fd = memfd_create("dat.conf", 0);

	assert_non_null(realpath("/proc/self/exe", program));
	snprintf(library, sizeof(library), "%s/../registry/libfake.so", dirname(program));
	for (size_t i = 0; i < sizeof(lines) / sizeof(lines[0]); i++)
		dprintf(fd, "%s \"%s\" fake.1.0 \"%s\" \"\"\n", lines[i].key, library,
			lines[i].params);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	running = dlsym(dlopen(library, RTLD_NOW), FAKE_RUNNING_STR);
	assert_non_null(running);
	return setenv("DAT_OVERRIDE", path, 1) | setenv("DAT_DBG_TYPE", "0", 1);
}

static DAT_RETURN open_as(char *name, DAT_UINT32 minor, DAT_BOOLEAN thread_safe, DAT_IA_HANDLE *ia)
{
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;

	return dat_ia_openv(name, 8, &evd, ia, 2, minor, thread_safe);
}

static DAT_IA_HANDLE open_plain(void)
{
	DAT_IA_HANDLE ia = DAT_HANDLE_NULL;

	assert_int_equal(open_as("plain", 0, DAT_FALSE, &ia), DAT_SUCCESS);
	return ia;
}

static void close_ia(DAT_IA_HANDLE ia)
{
	assert_int_equal(dat_ia_close(ia, DAT_CLOSE_ABRUPT_FLAG), DAT_SUCCESS);
}

static void expect_entry(char *name, DAT_UINT32 minor, DAT_BOOLEAN thread_safe, const char *params)
{
	DAT_IA_HANDLE ia;
	DAT_IA_ATTR attr;

	assert_int_equal(open_as(name, minor, thread_safe, &ia), DAT_SUCCESS);
	assert_int_equal(dat_ia_query(ia, NULL, DAT_IA_FIELD_ALL, &attr, 0, NULL), DAT_SUCCESS);
	assert_string_equal(attr.adapter_name, params);
	close_ia(ia);
	assert_int_equal(running(), 0);
}

static void expect_failure(char *name, DAT_UINT32 minor, DAT_BOOLEAN thread_safe, DAT_RETURN status)
{
	DAT_IA_HANDLE ia = &ia;

	assert_int_equal(open_as(name, minor, thread_safe, &ia), status);
	assert_ptr_equal(ia, &ia);
	assert_int_equal(running(), 0);
}

TEST(listing_is_in_order_and_counts)
{
	DAT_PROVIDER_INFO infos[LISTED + 1] = { 0 }, *list[LISTED + 1];
	DAT_COUNT count;

	for (int i = 0; i <= LISTED; i++)
		list[i] = &infos[i];
	assert_int_equal(dat_registry_list_providers(2, &count, list), DAT_SUCCESS);
	assert_int_equal(count, 2);
	assert_string_equal(infos[2].ia_name, "");
	assert_int_equal(dat_registry_list_providers(LISTED + 1, &count, list), DAT_SUCCESS);
	assert_int_equal(count, LISTED);
	assert_string_equal(infos[0].ia_name, "plain");
	assert_string_equal(infos[LISTED - 1].ia_name, "broken");
	assert_int_equal(infos[1].dapl_version_minor, 2);
	assert_true(infos[2].is_thread_safe);

	count = 0;
	assert_int_equal(dat_registry_list_providers(0, &count, NULL), 0x80060025);
	assert_int_equal(count, LISTED);
	assert_int_equal(dat_registry_list_providers(1, NULL, list), 0x80060026);
	assert_int_equal(dat_registry_list_providers(1, &count, NULL), 0x80060027);
	list[1] = NULL;
	assert_int_equal(dat_registry_list_providers(2, &count, list), 0x80060027);
}

TEST(the_closest_compatible_entry_opens)
{
	expect_entry("plain", 0, DAT_FALSE, "plain 0");
	expect_entry("many", 0, DAT_FALSE, "exact 0");
	expect_entry("many", 0, DAT_TRUE, "safe 0");
	expect_entry("many", 1, DAT_FALSE, "2.1 0");
	expect_entry("many", 2, DAT_FALSE, "2.2 0");
	expect_entry("safe", 0, DAT_FALSE, "safe 0");
}

TEST(a_failed_open_says_what_was_missing)
{
	char long_name[DAT_NAME_MAX_LENGTH + 1] = "";
	DAT_IA_HANDLE ia;

	expect_failure("Plain", 0, DAT_FALSE, NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	expect_failure("spare", 0, DAT_FALSE, NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	expect_failure("kernel", 0, DAT_FALSE, NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	expect_failure("absent", 0, DAT_FALSE, NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	expect_failure("old", 0, DAT_FALSE, NOT_FOUND(DAT_MAJOR_NOT_FOUND));
	expect_failure("many", 3, DAT_FALSE, NOT_FOUND(DAT_MINOR_NOT_FOUND));
	expect_failure("many", 1, DAT_TRUE, NOT_FOUND(DAT_THREAD_SAFETY_NOT_FOUND));
	expect_failure("broken", 0, DAT_FALSE, FAKE_OPEN_FAILURE);

	memset(long_name, 'x', DAT_NAME_MAX_LENGTH);
	expect_failure(long_name, 0, DAT_FALSE, dat_bad_parameter(DAT_INVALID_ARG1));
	expect_failure(long_name + 1, 0, DAT_FALSE, NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	expect_failure(NULL, 0, DAT_FALSE, dat_bad_parameter(DAT_INVALID_ARG1));
	assert_int_equal(dat_ia_open("plain", 8, NULL, &ia), dat_bad_parameter(DAT_INVALID_ARG3));
	assert_int_equal(open_as("plain", 0, DAT_FALSE, NULL), BAD_IA);
}

TEST(handles_are_the_lowest_free_up_to_a_limit)
{
	DAT_IA_HANDLE ia;

	for (uintptr_t i = 1; i <= DAT_MAX_OPEN_IAS; i++)
		assert_ptr_equal(open_plain(), i);
	assert_int_equal(running(), 1);
	assert_int_equal(DAT_GET_TYPE(open_as("plain", 0, DAT_FALSE, &ia)),
			 DAT_INSUFFICIENT_RESOURCES);
	close_ia(DAT_UL_TO_IA_HANDLE(7));
	assert_ptr_equal(open_plain(), 7);
	for (uintptr_t i = 1; i <= DAT_MAX_OPEN_IAS; i++)
		close_ia(DAT_UL_TO_IA_HANDLE(i));
	assert_int_equal(running(), 0);
}

TEST(handles_translate_both_ways)
{
	DAT_IA_HANDLE ia = open_plain(), object, other;

	assert_int_equal(dats_get_ia_handle(ia, &object), DAT_SUCCESS);
	assert_string_equal(DAT_HANDLE_TO_PROVIDER(object)->device_name, "plain");
	assert_int_equal(dat_extension_op(ia, FAKE_ECHO_OP, &other), DAT_SUCCESS);
	assert_ptr_equal(other, object);
	assert_int_equal(dat_ia_query(object, &other, 0, NULL, 0, NULL), DAT_SUCCESS);
	assert_ptr_equal(other, ia);
	close_ia(object);
	assert_int_equal(dats_get_ia_handle(ia, &other), BAD_IA);
	assert_int_equal(dats_get_ia_handle(object, &other), BAD_IA);
}

TEST(bad_handles_are_refused)
{
	DAT_IA_HANDLE ia = open_plain(), out;
	const uintptr_t bad[] = { 0, 2, DAT_MAX_OPEN_IAS + 1, 65535 };

	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++) {
		DAT_HANDLE handle = (DAT_HANDLE)bad[i];

		assert_int_equal(dat_ia_close(handle, DAT_CLOSE_DEFAULT), BAD_IA);
		assert_int_equal(dat_pz_create(handle, &out), BAD_IA);
		assert_int_equal(dat_ep_free(handle), dat_bad_handle(DAT_INVALID_HANDLE_EP));
		assert_int_equal(dat_extension_op(handle, FAKE_ECHO_OP, &out),
				 dat_bad_handle(DAT_INVALID_HANDLE1));
	}
	assert_int_equal(dat_pz_create(&out, &out), BAD_IA);
	assert_int_equal(dat_pz_free(ia), dat_bad_handle(DAT_INVALID_HANDLE_PZ));
	close_ia(ia);
	assert_int_equal(dat_ia_close(ia, DAT_CLOSE_DEFAULT), BAD_IA);
}

TEST(a_failed_close_leaves_the_ia_open)
{
	DAT_IA_HANDLE ia = open_plain();

	assert_int_equal(dat_set_consumer_context(ia, (DAT_CONTEXT){ .as_64 = 1 }), DAT_SUCCESS);
	assert_int_equal(dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG), DAT_INVALID_STATE);
	assert_int_equal(running(), 1);
	close_ia(ia);
	assert_int_equal(running(), 0);
}

TEST(a_provider_may_register_itself)
{
	DAT_PROVIDER_INFO info = { "plain", 2, 5, DAT_FALSE };
	DAT_IA_HANDLE first = open_plain(), object, ia;
	const DAT_PROVIDER *table;

	assert_int_equal(dats_get_ia_handle(first, &object), DAT_SUCCESS);
	table = DAT_HANDLE_TO_PROVIDER(object);
	assert_int_equal(dat_registry_add_provider(NULL, &info), 0x80060025);
	assert_int_equal(dat_registry_add_provider(table, NULL), 0x80060026);
	assert_int_equal(dat_registry_add_provider(table, &info), DAT_SUCCESS);
	assert_int_equal(DAT_GET_TYPE(dat_registry_add_provider(table, &info)),
			 DAT_PROVIDER_ALREADY_REGISTERED);

	assert_int_equal(open_as("plain", 5, DAT_FALSE, &ia), DAT_SUCCESS);
	assert_int_equal(DAT_GET_TYPE(dat_registry_remove_provider(table, &info)),
			 DAT_PROVIDER_IN_USE);
	close_ia(ia);
	assert_int_equal(dat_registry_remove_provider(table, &info), DAT_SUCCESS);
	assert_int_equal(dat_registry_remove_provider(table, &info),
			 NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	close_ia(first);
}

static void expect_relationship(char *one, char *other, DAT_HA_RELATIONSHIP expected)
{
	DAT_HA_RELATIONSHIP forth, back;

	assert_int_equal(dat_registry_providers_related(one, other, &forth), DAT_SUCCESS);
	assert_int_equal(dat_registry_providers_related(other, one, &back), DAT_SUCCESS);
	assert_int_equal(forth, expected);
	assert_int_equal(back, expected);
	assert_int_equal(running(), 0);
}

TEST(both_adapters_are_asked_whether_they_are_related)
{
	DAT_HA_RELATIONSHIP answer = DAT_HA_EXTENSION_BASE;

	expect_relationship("left", "right", DAT_HA_TRUE);
	expect_relationship("right", "suitor", DAT_HA_FALSE);
	expect_relationship("left", "suitor", DAT_HA_CONFLICTING);
	expect_relationship("left", "plain", DAT_HA_FALSE);
	expect_relationship("plain", "plain", DAT_HA_UNKNOWN);

	assert_int_equal(dat_registry_providers_related("left", "nobody", &answer),
			 NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	assert_int_equal(dat_registry_providers_related("broken", "left", &answer),
			 FAKE_OPEN_FAILURE);
	assert_int_equal(dat_registry_providers_related(NULL, "left", &answer),
			 dat_bad_parameter(DAT_INVALID_ARG1));
	assert_int_equal(dat_registry_providers_related("left", NULL, &answer),
			 dat_bad_parameter(DAT_INVALID_ARG2));
	assert_int_equal(dat_registry_providers_related("left", "right", NULL),
			 dat_bad_parameter(DAT_INVALID_ARG3));
	assert_int_equal(answer, DAT_HA_EXTENSION_BASE);
	assert_int_equal(running(), 0);
}

TEST(a_query_holds_its_provider)
{
	DAT_IA_HANDLE query, pz;
	DAT_IA_ATTR attr;

	assert_int_equal(dat_ib_open_query("plain", &query, DAT_IA_FIELD_ALL, &attr, 0, NULL),
			 DAT_SUCCESS);
	assert_string_equal(attr.adapter_name, "plain 0");
	close_ia(open_plain());
	assert_int_equal(running(), 1);
	assert_int_equal(dat_pz_create(query, &pz), BAD_IA);
	assert_int_equal(dat_ib_close_query(query), DAT_SUCCESS);
	assert_int_equal(dat_ib_close_query(query), BAD_IA);

	assert_int_equal(dat_ib_open_query("broken", &query, 0, NULL, 0, NULL), FAKE_OPEN_FAILURE);
	assert_int_equal(dat_ib_open_query("none", &query, 0, NULL, 0, NULL),
			 NOT_FOUND(DAT_NAME_NOT_REGISTERED));
	assert_int_equal(dat_ib_open_query("plain", NULL, 0, NULL, 0, NULL),
			 dat_bad_parameter(DAT_INVALID_ARG4));
	assert_int_equal(running(), 0);
}

static bool open_check_close(char *name)
{
	DAT_IA_HANDLE ia, reported;

	return open_as(name, 0, DAT_FALSE, &ia) == DAT_SUCCESS &&
	       dat_ia_query(ia, &reported, 0, NULL, 0, NULL) == DAT_SUCCESS && reported == ia &&
	       dat_ia_close(ia, DAT_CLOSE_GRACEFUL_FLAG) == DAT_SUCCESS;
}

static atomic_bool stop;

/* Returns NULL if all went well. */
static void *churn(void *name)
{
	for (int round = 0; round < 2000 || !stop; round++) {
		if (!open_check_close(name))
			return name;
	}
	return NULL;
}

/* The threads start and stop providers all the time, so a fork often finds a lock held. */
TEST(threads_and_forks_do_not_collide)
{
	char *names[] = { "plain", "plain", "safe", "many" };
	pthread_t threads[4];
	int failed_children = 0;
	void *failure;

	for (int i = 0; i < 4; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, churn, names[i]), 0);
	for (int i = 0; i < 100 && !failed_children; i++) {
		pid_t child = fork();
		int status = -1;

		if (child == 0) {
			alarm(30);
			_exit(!open_check_close(names[i % 4]));
		}
		failed_children += child < 0 || waitpid(child, &status, 0) != child || status != 0;
	}
	stop = true;
	for (int i = 0; i < 4; i++) {
		assert_int_equal(pthread_join(threads[i], &failure), 0);
		assert_null(failure);
	}
	assert_int_equal(failed_children, 0);
	assert_int_equal(running(), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(listing_is_in_order_and_counts),
		cmocka_unit_test(the_closest_compatible_entry_opens),
		cmocka_unit_test(a_failed_open_says_what_was_missing),
		cmocka_unit_test(handles_translate_both_ways),
		cmocka_unit_test(bad_handles_are_refused),
		cmocka_unit_test(a_failed_close_leaves_the_ia_open),
		cmocka_unit_test(a_provider_may_register_itself),
		cmocka_unit_test(both_adapters_are_asked_whether_they_are_related),
		cmocka_unit_test(a_query_holds_its_provider),
		cmocka_unit_test(threads_and_forks_do_not_collide),
		cmocka_unit_test(handles_are_the_lowest_free_up_to_a_limit),
	};

	return cmocka_run_group_tests(tests, write_conf, NULL);
}
