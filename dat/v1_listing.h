/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Chooses what a DAT 1.2 consumer is shown. Open MPI reads eight entries, warns of each that does
 * not open, and spreads its traffic over all that do.
 */
#ifndef DAT_V1_LISTING_H
#define DAT_V1_LISTING_H

#include "dat/conf/conf.h"

/* Appends the entries of `served`, dat.conf's usable u1.2 ones, and of `offered`, the 2.0 list. */
void dat_v1_choose_listing(struct dat_conf *listing, const struct dat_conf *served,
			   const struct dat_conf *offered);

#endif
