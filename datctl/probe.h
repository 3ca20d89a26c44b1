/* SPDX-License-Identifier: BSD-2-Clause */
/* Tries an adapter as a program would, in a child process. */
#ifndef DATCTL_PROBE_H
#define DATCTL_PROBE_H

#include "datctl/survey.h"

enum probe_depth {
	PROBE_OPEN,
	PROBE_SEND, /* also registers memory, and sends itself a message */
};

/*
 * Adds to the object:
 *	"result"	ok, failed or skipped
 *	"opens"		whether it got that far
 *	"step"		the one that failed: find, load, open, port, register, connect or send
 *	"status"	its DAT code, by name; and "cause", "reason" and "remedy"
 *	"attributes"	once it opens
 */
void probe_request(const struct survey *survey, const DAT_PROVIDER_INFO *request,
		   enum probe_depth depth, json_t *object);

/* Returns the entry's description with those. One that no program would open is skipped. */
json_t *probe_entry(const struct survey *survey, const struct dat_conf_entry *entry,
		    enum probe_depth depth);

#endif
