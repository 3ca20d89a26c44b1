/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libdat2 calls an EP or EVD through a second table while it has watermarks or is being counted,
 * so that no other pays for either.
 */
#ifndef DAPL_DETOUR_H
#define DAPL_DETOUR_H

#include "dapl/ia.h"

struct dapl_ep;

/* Holds the IA's lock on objects. Gives an object the table that it needs now. */
void dapl_detour_choose(struct dapl_object *object);
/* These take that lock. */
void dapl_detour_for_counting(struct dapl_ia *ia, bool counting);
void dapl_detour_for_watermarks(struct dapl_ep *ep);

#endif
