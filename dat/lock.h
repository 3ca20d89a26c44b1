/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libdat2's two locks, in the order in which they nest.
 *
 * The lifecycle lock is held across a provider's init and fini, so that neither overlaps the
 * other or an open. It is recursive, for a provider that opens another.
 *
 * The table lock guards every list and count. Nothing that could call back runs under it.
 */
#ifndef DAT_LOCK_H
#define DAT_LOCK_H

void dat_lock_lifecycle(void);
void dat_unlock_lifecycle(void);

void dat_lock_tables(void);
void dat_unlock_tables(void);

#endif
