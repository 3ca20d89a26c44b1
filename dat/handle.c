/* SPDX-License-Identifier: BSD-2-Clause */
/* Maps consumers' IA handles to providers' IAs, and back. */
#include "dat/handle.h"

#include <stdatomic.h>

#include "common/status.h"
#include "dat/lock.h"

_Static_assert(DAT_MAX_OPEN_IAS < DAT_LOWEST_OBJECT, "a handle must not look like an object");

/*
 * Slots are written under the table lock. `ia` and `highest_used` are also read without it:
 * providers translate handles under their own locks. Slot 0 is the null handle, and stays empty.
 */
static struct slot {
	void *_Atomic ia;
	struct dat_registration *registration; /* null in a free slot */
	bool closing;
} slots[DAT_MAX_OPEN_IAS + 1];

static atomic_size_t highest_used;

/* Returns the slot's index for either form of handle, or 0. */
static size_t index_of(DAT_IA_HANDLE handle)
{
	size_t last = highest_used;

	if (!dat_is_object(handle))
		return (uintptr_t)handle <= last ? (uintptr_t)handle : 0;
	for (size_t index = 1; index <= last; index++) {
		if (slots[index].ia == handle)
			return index;
	}
	return 0;
}

DAT_IA_HANDLE dat_handle_add(void *ia, struct dat_registration *registration)
{
	size_t index = 1;

	dat_lock_tables();
	/* Another thread's close may have freed this address and not yet its slot. */
	slots[index_of(ia)].ia = NULL;

	while (index <= DAT_MAX_OPEN_IAS && slots[index].registration)
		index++;
	if (index <= DAT_MAX_OPEN_IAS) {
		slots[index].registration = registration;
		slots[index].ia = ia;
		if (index > highest_used)
			highest_used = index;
	}
	dat_unlock_tables();
	return index <= DAT_MAX_OPEN_IAS ? DAT_UL_TO_IA_HANDLE(index) : NULL;
}

void *dat_handle_to_ia(DAT_IA_HANDLE handle)
{
	return slots[index_of(handle)].ia;
}

DAT_RETURN dats_get_ia_handle(DAT_IA_HANDLE handle, DAT_IA_HANDLE *counterpart)
{
	size_t index = index_of(handle);
	void *ia = slots[index].ia;

	if (!ia)
		return dat_bad_handle(DAT_INVALID_HANDLE_IA);
	if (!counterpart)
		return dat_bad_parameter(DAT_INVALID_ARG2);
	*counterpart = dat_is_object(handle) ? DAT_UL_TO_IA_HANDLE(index) : ia;
	return DAT_SUCCESS;
}

DAT_RETURN dat_handle_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags)
{
	struct dat_registration *registration;
	struct slot *slot;
	DAT_RETURN status;
	void *ia;

	/* Of two threads that close one IA, only one reaches the provider. */
	dat_lock_tables();
	slot = &slots[index_of(handle)];
	registration = slot->registration;
	ia = slot->closing ? NULL : slot->ia;
	if (ia)
		slot->closing = true;
	dat_unlock_tables();
	if (!ia)
		return dat_bad_handle(DAT_INVALID_HANDLE_IA);

	status = registration->table->ia_close_func(ia, flags);

	dat_lock_tables();
	slot->closing = false;
	if (status == DAT_SUCCESS) {
		slot->ia = NULL;
		slot->registration = NULL;
	}
	dat_unlock_tables();

	if (status == DAT_SUCCESS)
		dat_registration_put(registration);
	return status;
}
