/* SPDX-License-Identifier: BSD-2-Clause */
/* The dat.conf parser. It keeps no state and prints nothing, so that tools can link it too. */
#ifndef DAT_CONF_CONF_H
#define DAT_CONF_CONF_H

#include <stdbool.h>
#include <stddef.h>

#include <dat2/udat.h>

/* A file that goes past either is refused whole. Entries are counted over all the files. */
#define DAT_CONF_MAX_BYTES 1048576
#define DAT_CONF_MAX_ENTRIES 4096

enum dat_conf_role {
	DAT_CONF_LISTED,
	DAT_CONF_FALLBACK, /* repeats a key: tried if the earlier libraries do not load */
	DAT_CONF_NONDEFAULT,
	DAT_CONF_KERNEL,
};

struct dat_conf_entry {
	DAT_PROVIDER_INFO key;
	enum dat_conf_role role;
	const char *library;
	const char *ia_params; /* words joined by single spaces, as in "device port" */
	const char *path;      /* null if no file gives the entry */
	unsigned int line;
};

/* Start with all zeroes. */
struct dat_conf {
	struct dat_conf_entry **entries;
	size_t count;
};

enum dat_conf_severity {
	DAT_CONF_ERROR,	  /* the entry is dropped */
	DAT_CONF_WARNING, /* the entry is kept, but other readers may drop it */
	DAT_CONF_NOTE,
};

struct dat_conf_diagnostic {
	enum dat_conf_severity severity;
	const char *path;
	unsigned int line; /* 0 for the whole file */
	const char *cause;
};

typedef void dat_conf_report_fn(const struct dat_conf_diagnostic *diagnostic, void *context);

/*
 * Appends a file's entries. A bad line costs that line alone. Returns 0, or an errno value if the
 * file as a whole is of no use, in which case nothing is appended. Every fault is also reported.
 */
int dat_conf_read(struct dat_conf *conf, const char *path, dat_conf_report_fn *report,
		  void *context);
void dat_conf_free(struct dat_conf *conf);

/* Appends a copy. Returns 0 or an errno value. */
int dat_conf_append(struct dat_conf *conf, const struct dat_conf_entry *entry);

/* The first entry of that name, whatever its role, or NULL. */
const struct dat_conf_entry *dat_conf_find(const struct dat_conf *conf, const char *name);

bool dat_conf_same_key(const DAT_PROVIDER_INFO *a, const DAT_PROVIDER_INFO *b);

static inline bool dat_conf_usable(const struct dat_conf_entry *entry)
{
	return entry->role == DAT_CONF_LISTED || entry->role == DAT_CONF_FALLBACK;
}

#endif
