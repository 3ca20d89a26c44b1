/* SPDX-License-Identifier: BSD-2-Clause */
/* Forwards extension operations. Two of them open and close an adapter, to read its attributes. */
#include <stdarg.h>
#include <stdlib.h>

#include "common/status.h"
#include "dat/failure.h"
#include "dat/handle.h"
#include "dat/lock.h"
#include "dat/registry.h"

/* A handle from an open query. It is the provider's, and no IA handle. */
struct query {
	LIST_ENTRY(query) link;
	DAT_HANDLE handle;
	struct dat_registration *registration;
};

static LIST_HEAD(, query) queries;

static DAT_RETURN forward(const DAT_PROVIDER *table, DAT_HANDLE handle, DAT_EXTENDED_OP op,
			  va_list args)
{
	if (!table->handle_extendedop_func)
		return dat_error(DAT_NOT_IMPLEMENTED, DAT_NO_SUBTYPE);
	return table->handle_extendedop_func(handle, op, args);
}

static void add_query(struct query *query)
{
	dat_lock_tables();
	LIST_INSERT_HEAD(&queries, query, link);
	dat_unlock_tables();
}

static struct query *take_query(DAT_HANDLE handle)
{
	struct query *query;

	dat_lock_tables();
	LIST_FOREACH(query, &queries, link) {
		if (query->handle == handle) {
			LIST_REMOVE(query, link);
			break;
		}
	}
	dat_unlock_tables();
	return query;
}

/* The provider gets the name in place of a handle, and the arguments that follow the name. */
__attribute__((cold, noinline)) static DAT_RETURN open_query(va_list args)
{
	char *name = va_arg(args, char *);
	DAT_PROVIDER_INFO request;
	struct query *query;
	DAT_HANDLE *result;
	DAT_RETURN status;
	va_list peek;

	dat_failure_forget();
	if (!dat_request_init(&request, name, DAT_VERSION_MAJOR, DAT_VERSION_MINOR, DAT_THREADSAFE))
		return dat_bad_handle(DAT_INVALID_ARG3); /* as OFED DAPL has it */
	va_copy(peek, args);
	result = va_arg(peek, DAT_HANDLE *);
	va_end(peek);
	if (!result)
		return dat_bad_parameter(DAT_INVALID_ARG4);

	query = malloc(sizeof(*query));
	if (!query)
		return dat_no_memory();
	status = dat_registry_acquire(&request, &query->registration);
	if (status != DAT_SUCCESS)
		goto err_free_query;
	status = forward(query->registration->table, name, DAT_OPEN_EXTENSION_BASE, args);
	if (dat_failure_conclude(name, status) != DAT_SUCCESS)
		goto err_put_registration;

	query->handle = *result;
	add_query(query);
	return DAT_SUCCESS;

err_put_registration:
	dat_registration_put(query->registration);
err_free_query:
	free(query);
	return status;
}

__attribute__((cold, noinline)) static DAT_RETURN close_query(DAT_HANDLE handle, va_list args)
{
	struct query *query = take_query(handle);
	DAT_RETURN status;

	if (!query)
		return dat_bad_handle(DAT_INVALID_HANDLE_IA);
	status = forward(query->registration->table, handle, DAT_CLOSE_EXTENSION_BASE, args);
	if (status != DAT_SUCCESS) {
		add_query(query);
		return status;
	}
	dat_registration_put(query->registration);
	free(query);
	return DAT_SUCCESS;
}

DAT_RETURN dat_extension_op(DAT_HANDLE handle, DAT_EXTENDED_OP op, ...)
{
	void *object = dat_handle_to_object(handle);
	DAT_RETURN status;
	va_list args;

	va_start(args, op);
	if (op == DAT_OPEN_EXTENSION_BASE)
		status = open_query(args);
	else if (op == DAT_CLOSE_EXTENSION_BASE)
		status = close_query(handle, args);
	else if (object)
		status = forward(DAT_HANDLE_TO_PROVIDER(object), object, op, args);
	else
		status = dat_bad_handle(DAT_INVALID_HANDLE1);
	va_end(args);
	return status;
}
