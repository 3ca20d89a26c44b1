/* SPDX-License-Identifier: BSD-2-Clause */
/* The structures of DAT 1.2, as `struct dat1_...`, beside everything of DAT 2.0. */
#ifndef DAT_COMPAT_STRUCTURES_H
#define DAT_COMPAT_STRUCTURES_H

#include <dat2/udat.h>

#define dat_cno_param dat1_cno_param
#define dat_cr_arrival_event_data dat1_cr_arrival_event_data
#define dat_dto_completion_event_data dat1_dto_completion_event_data
#define dat_ep_attr dat1_ep_attr
#define dat_ep_param dat1_ep_param
#define dat_event dat1_event
#define dat_event_data dat1_event_data
#define dat_ia_attr dat1_ia_attr
#define dat_lmr_param dat1_lmr_param
#define dat_lmr_triplet dat1_lmr_triplet
#define dat_provider_attr dat1_provider_attr
#define dat_rmr_param dat1_rmr_param
#define dat_rmr_triplet dat1_rmr_triplet

#include "dat/compat/include/dat/dat_structures.h"

#endif
