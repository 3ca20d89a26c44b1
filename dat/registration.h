/* SPDX-License-Identifier: BSD-2-Clause */
/* The providers that have registered a table, each kept for as long as it is in use. */
#ifndef DAT_REGISTRATION_H
#define DAT_REGISTRATION_H

#include <sys/queue.h>

#include "dat/conf/match.h"
#include "dat/loader.h"

struct dat_registration {
	DAT_PROVIDER_INFO key;
	const DAT_PROVIDER *table;

	/* Under the table lock. */
	LIST_ENTRY(dat_registration) link;
	unsigned int users;
	DAT_PROVIDER_FINI_FUNC fini; /* set if we called init, and have yet to call this */
};

void dat_registration_offer_all(struct dat_match *match);

/* Takes a reference on the key's registration, or returns NULL. */
struct dat_registration *dat_registration_get(const DAT_PROVIDER_INFO *key);

/* The same, but if there is none, has the library make one. */
struct dat_registration *dat_registration_start(const DAT_PROVIDER_INFO *key,
						const struct dat_library *library,
						const char *ia_params);

/* Drops a reference. The last one stops a provider that dat_registration_start() started. */
void dat_registration_put(struct dat_registration *registration);

#endif
