/* SPDX-License-Identifier: BSD-2-Clause */
/* The life of objects, and the calls that take a handle of any type. */
#include "dapl/object.h"

#include "dapl/detour.h"
#include "dapl/table.h"

/* This many objects of a type die after one before its memory is reused. */
enum {
	QUARANTINE = 64
};

struct pool {
	struct dapl_lock lock;
	size_t size;
	struct dapl_object_list dead;
};

uint32_t dapl_tags[DAPL_OBJECT_TYPES];
static struct pool pools[DAPL_OBJECT_TYPES];

__attribute__((constructor)) static void issue_tags(void)
{
	static uint32_t next = 0xda710000;

	for (size_t type = 0; type < DAPL_OBJECT_TYPES; type++)
		dapl_tags[type] = next++;
}

static DAT_HANDLE_TYPE type_of(const struct dapl_object *object)
{
	return (DAT_HANDLE_TYPE)(object->tag - dapl_tags[0]);
}

static struct dapl_object *pool_take(struct pool *pool)
{
	DAPL_GUARD(&pool->lock);

	if (pool->size <= QUARANTINE)
		return NULL;
	struct dapl_object *const object = TAILQ_FIRST(&pool->dead);

	TAILQ_REMOVE(&pool->dead, object, link);
	pool->size--;
	return object;
}

static void pool_put(struct pool *pool, struct dapl_object *object)
{
	DAPL_GUARD(&pool->lock);

	if (!pool->size++)
		TAILQ_INIT(&pool->dead);
	TAILQ_INSERT_TAIL(&pool->dead, object, link);
}

static void join_ia(struct dapl_object *object, struct dapl_ia *ia)
{
	DAPL_GUARD(&ia->objects_lock);

	object->ia = ia;
	TAILQ_INSERT_TAIL(&ia->objects[type_of(object)], object, link);
	dapl_detour_choose(object);
}

static void leave_ia(struct dapl_object *object)
{
	DAPL_GUARD(&object->ia->objects_lock);

	TAILQ_REMOVE(&object->ia->objects[type_of(object)], object, link);
}

void *dapl_object_create(struct dapl_ia *ia, DAT_HANDLE_TYPE type, size_t size)
{
	struct dapl_object *const object =
		pool_take(&pools[type])
			?: aligned_alloc(DAPL_CACHE_LINE, roundup(size, (size_t)DAPL_CACHE_LINE));

	if (!object)
		return NULL;
	memset(object + 1, 0, size - sizeof(*object));
	*object = (struct dapl_object){ .table = ia ? ia->object.table : &dapl_table,
					.tag = dapl_tags[type] };
	if (ia)
		join_ia(object, ia);
	return object;
}

void dapl_object_destroy(struct dapl_object *object)
{
	struct pool *const pool = &pools[type_of(object)];

	if (object->ia)
		leave_ia(object);
	/* The adapter's table may be freed; this one lasts. */
	object->table = &dapl_table;
	object->tag = 0;
	pool_put(pool, object);
}

void dapl_object_give(struct dapl_object *object, struct dapl_ia *ia)
{
	leave_ia(object);
	join_ia(object, ia);
}

void dapl_objects_disown(void)
{
	issue_tags();
	/* A thread that no longer exists may have been changing one. */
	memset(pools, 0, sizeof(pools));
}

static struct dapl_object *any_object_from(DAT_HANDLE handle)
{
	struct dapl_object *const object = handle;

	if (!dapl_is_pointer(handle) || object->tag - dapl_tags[0] >= DAPL_OBJECT_TYPES)
		return NULL;
	return object;
}

DAT_RETURN dapl_set_consumer_context(DAT_HANDLE handle, DAT_CONTEXT context)
{
	struct dapl_object *const object = any_object_from(handle);

	if (!object)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	object->consumer_context = context;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_get_consumer_context(DAT_HANDLE handle, DAT_CONTEXT *context)
{
	const struct dapl_object *const object = any_object_from(handle);

	if (!object)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (!context)
		return DAPL_BAD_ARGUMENT(2);
	*context = object->consumer_context;
	return DAT_SUCCESS;
}

DAT_RETURN dapl_get_handle_type(DAT_HANDLE handle, DAT_HANDLE_TYPE *type)
{
	const struct dapl_object *const object = any_object_from(handle);

	if (!object)
		return DAPL_BAD_HANDLE(DAT_NO_SUBTYPE);
	if (!type)
		return DAPL_BAD_ARGUMENT(2);
	*type = type_of(object);
	return DAT_SUCCESS;
}
