/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * probe LIBDAT COMMAND [ARG...]: opens a libdat2, ours or DAPL 2.1.10's, with RTLD_LOCAL, and
 * prints what it does.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dat2/dat_ib_extensions.h>
#include <dat2/dat_registry.h>

#define CALL(function, ...) ((__typeof__(function) *)symbol(#function))(__VA_ARGS__)

/* Enough words to stand for the arguments of any call. */
#define WORDS 12
typedef uintptr_t word;
typedef DAT_RETURN any_call(void *, word, word, word, word, word, word, word, word, word, word,
			    word, word);

static void *libdat;

static void *symbol(const char *name)
{
	void *address = dlsym(libdat, name);

	if (!address)
		errx(2, "%s", dlerror());
	return address;
}

static void list_entries(void)
{
	static DAT_PROVIDER_INFO infos[100], *list[100];
	DAT_COUNT count = 0;

	for (int i = 0; i < 100; i++)
		list[i] = &infos[i];
	if (CALL(dat_registry_list_providers, 100, &count, list) != DAT_SUCCESS)
		errx(1, "cannot list");
	for (int i = 0; i < count; i++)
		printf("%s u%u.%u %d\n", infos[i].ia_name, infos[i].dapl_version_major,
		       infos[i].dapl_version_minor, infos[i].is_thread_safe);
}

static void open_adapter(char *name)
{
	static DAT_IA_ATTR attr;
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;
	DAT_RETURN status = CALL(dat_ia_openv, name, 8, &evd, &ia, 2, 0, DAT_FALSE);

	if (status == DAT_SUCCESS)
		status = CALL(dat_ia_query, ia, NULL, DAT_IA_FIELD_ALL, &attr, 0, NULL);
	if (status == DAT_SUCCESS)
		status = CALL(dat_ia_close, ia, DAT_CLOSE_GRACEFUL_FLAG);
	if (status == DAT_SUCCESS)
		printf("%s|%s\n", attr.adapter_name, attr.vendor_name);
	else
		printf("%#x\n", status);
}

static void explain_open(char *name)
{
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;
	const char *cause, *remedy;
	DAT_IA_HANDLE ia;
	DAT_RETURN status = CALL(dat_ia_openv, name, 8, &evd, &ia, 2, 0, DAT_FALSE);
	const char *reason = CALL(dat_failure_reason, &cause, &remedy);

	printf("%#x|%s|%s|%s\n", status, cause, reason, remedy);
}

static void query_adapter(char *name)
{
	static DAT_PROVIDER_ATTR provider_attr;
	static DAT_IA_ATTR attr;
	DAT_HANDLE query;

	if (CALL(dat_extension_op, NULL, DAT_IB_OPEN_QUERY_OP, name, &query, DAT_IA_FIELD_ALL,
		 &attr, DAT_PROVIDER_FIELD_ALL, &provider_attr) != DAT_SUCCESS ||
	    CALL(dat_extension_op, query, DAT_IB_CLOSE_QUERY_OP) != DAT_SUCCESS)
		errx(1, "cannot query %s", name);
	puts(attr.adapter_name);
}

static void name_status(char *number)
{
	const char *type = "", *subtype = "";
	DAT_RETURN result =
		CALL(dat_strerror, (DAT_RETURN)strtoul(number, NULL, 0), &type, &subtype);

	printf("%s %#x %s/%s\n", number, result, type, subtype);
}

static DAT_PROVIDER table;
static DAT_PROVIDER *ia_object = &table, *other_object = &table;
static word received[WORDS];
static void *received_handle;

static DAT_RETURN record(void *handle, word a, word b, word c, word d, word e, word f, word g,
			 word h, word i, word j, word k, word l)
{
	received_handle = handle;
	memcpy(received, (word[]){ a, b, c, d, e, f, g, h, i, j, k, l }, sizeof(received));
	return DAT_QUEUE_FULL;
}

static DAT_RETURN succeed(void)
{
	return DAT_SUCCESS;
}

static DAT_RETURN open_object(DAT_NAME_PTR name, DAT_COUNT length, DAT_EVD_HANDLE *evd,
			      DAT_IA_HANDLE *ia)
{
	(void)name, (void)length, (void)evd;
	*ia = &ia_object;
	return DAT_SUCCESS;
}

#define SLOTS ((sizeof(table) - offsetof(DAT_PROVIDER, ia_open_func)) / sizeof(void *))

static void set_slot(size_t slot, void *function)
{
	memcpy((char *)&table + offsetof(DAT_PROVIDER, ia_open_func) + slot * sizeof(function),
	       &function, sizeof(function));
}

static DAT_IA_HANDLE recording_ia(void)
{
	static DAT_PROVIDER_INFO info = { "recorder", 2, 0, DAT_FALSE };
	static DAT_IA_HANDLE ia;
	DAT_EVD_HANDLE evd = DAT_HANDLE_NULL;

	if (ia)
		return ia;
	for (size_t slot = 0; slot < SLOTS; slot++)
		set_slot(slot, succeed);
	table.device_name = info.ia_name;
	table.ia_open_func = open_object;
	if (CALL(dat_registry_add_provider, &table, &info) != DAT_SUCCESS ||
	    CALL(dat_ia_openv, info.ia_name, 8, &evd, &ia, 2, 0, DAT_FALSE) != DAT_SUCCESS)
		errx(1, "cannot open a provider that was added directly");
	return ia;
}

static DAT_RETURN call_on(any_call *function, void *handle)
{
	return function(handle, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
}

/* For "FUNCTION:ARGUMENT_COUNT", shows the status for a null handle, and what reaches which slot.
 */
static void trace_call(char *specification)
{
	const char *name = strsep(&specification, ":");
	long count = strtol(specification, NULL, 10);
	any_call *function = symbol(name);
	DAT_IA_HANDLE ia = recording_ia();
	void *handle = call_on(function, &other_object) == DAT_SUCCESS ? &other_object : ia;

	printf("%s: null %#x", name, call_on(function, NULL));
	for (size_t slot = 0; slot < SLOTS; slot++) {
		set_slot(slot, record);
		if (call_on(function, handle) == DAT_QUEUE_FULL)
			printf(", slot %zu", slot);
		set_slot(slot, succeed);
	}
	printf(", %s", received_handle == &ia_object	  ? "IA"
		       : received_handle == &other_object ? "object"
							  : "?");
	for (long i = 0; i < count - 1; i++)
		printf(" %u", (unsigned int)received[i]);
	putchar('\n');
}

int main(int argc, char *argv[])
{
	static const struct {
		const char *name;
		void (*run)(char *argument);
	} commands[] = {
		{ "open", open_adapter },    { "why", explain_open }, { "query", query_adapter },
		{ "strerror", name_status }, { "trace", trace_call },
	};

	if (argc < 3)
		errx(2, "usage: probe LIBDAT list|open|why|query|strerror|trace [ARG...]");
	libdat = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	if (!libdat)
		errx(2, "%s", dlerror());
	if (strcmp(argv[2], "list") == 0) {
		list_entries();
		return 0;
	}

	/* As a daemon does: libdat2 may have been loaded by a relative path. */
	if (chdir("/") != 0)
		err(2, "chdir");
	for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (strcmp(argv[2], commands[i].name) != 0)
			continue;
		for (int arg = 3; arg < argc; arg++)
			commands[i].run(argv[arg]);
		return 0;
	}
	errx(2, "no such command: %s", argv[2]);
}
