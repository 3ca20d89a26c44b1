/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The table of open IAs. A consumer's IA handle is a small index into it, and the provider's IA
 * is an object like any other: a pointer to something that begins with the provider's table.
 */
#ifndef DAT_HANDLE_H
#define DAT_HANDLE_H

#include <stdbool.h>
#include <stdint.h>

#include "dat/registration.h"

#define DAT_MAX_OPEN_IAS 4096

/* Linux maps nothing below this address. */
#define DAT_LOWEST_OBJECT 65536

static inline bool dat_is_object(DAT_HANDLE handle)
{
	return __builtin_expect((uintptr_t)handle >= DAT_LOWEST_OBJECT, 1);
}

/* Gives the provider's IA the lowest free handle, or returns NULL if there is none. */
DAT_IA_HANDLE dat_handle_add(void *ia, struct dat_registration *registration);

/*
 * Returns the provider's IA, or NULL. Takes no lock. An open IA also stands for itself, because
 * OFED DAPL's providers put it in their events.
 */
void *dat_handle_to_ia(DAT_IA_HANDLE handle);

/* The same for a handle of any type. */
static inline void *dat_handle_to_object(DAT_HANDLE handle)
{
	return dat_is_object(handle) ? handle : dat_handle_to_ia(handle);
}

/* Closes the provider's IA. If that succeeds, frees the handle and its registration. */
DAT_RETURN dat_handle_close(DAT_IA_HANDLE handle, DAT_CLOSE_FLAGS flags);

#endif
