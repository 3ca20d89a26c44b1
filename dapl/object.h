/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a handle points to. The memory of an object is never returned to the allocator and is
 * reused late, and only for its own type, so a stale handle gets an error rather than a crash.
 */
#ifndef DAPL_OBJECT_H
#define DAPL_OBJECT_H

#include "dapl/base.h"

#define DAPL_OBJECT_TYPES (DAT_HANDLE_TYPE_CSP + 1)

struct dapl_ia;

struct dapl_object {
	const DAT_PROVIDER *table; /* libdat2 dispatches through a handle's first word */
	uint32_t tag;		   /* dapl_tags[type]; 0 when dead */
	struct dapl_ia *ia;
	DAT_CONTEXT consumer_context;
	TAILQ_ENTRY(dapl_object) link; /* in its IA's list, or when dead in a pool */
};

TAILQ_HEAD(dapl_object_list, dapl_object);

/* Consecutive. They change in a forked child, which thereby disowns every inherited handle. */
extern uint32_t dapl_tags[DAPL_OBJECT_TYPES] __attribute__((visibility("hidden")));

static inline bool dapl_is_pointer(const void *handle)
{
	/* Nothing is mapped so low; consumers' IA handles are small integers. */
	return (uintptr_t)handle >= 65536 && (uintptr_t)handle % sizeof(void *) == 0;
}

/* For the data path's first argument, which libdat2 has already followed as a pointer. */
static inline bool dapl_object_is(const struct dapl_object *object, DAT_HANDLE_TYPE type)
{
	return object->tag == dapl_tags[type];
}

/* The object, or null unless the handle is a live one of that type. */
static inline void *dapl_object_from(DAT_HANDLE handle, DAT_HANDLE_TYPE type)
{
	return dapl_is_pointer(handle) && dapl_object_is(handle, type) ? handle : NULL;
}

/* The same for a handle that must belong to a given IA. */
static inline void *dapl_object_of(const struct dapl_ia *ia, DAT_HANDLE handle,
				   DAT_HANDLE_TYPE type)
{
	struct dapl_object *const object = dapl_object_from(handle, type);

	return object && object->ia == ia ? object : NULL;
}

/* A zeroed object that starts with struct dapl_object. An IA passes null for ia. */
void *dapl_object_create(struct dapl_ia *ia, DAT_HANDLE_TYPE type, size_t size);
void dapl_object_destroy(struct dapl_object *object);
/* Moves an object to another IA of the same device. */
void dapl_object_give(struct dapl_object *object, struct dapl_ia *ia);
void dapl_objects_disown(void);

DAT_RETURN dapl_set_consumer_context(DAT_HANDLE handle, DAT_CONTEXT context);
DAT_RETURN dapl_get_consumer_context(DAT_HANDLE handle, DAT_CONTEXT *context);
DAT_RETURN dapl_get_handle_type(DAT_HANDLE handle, DAT_HANDLE_TYPE *type);

#endif
