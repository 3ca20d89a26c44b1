/* SPDX-License-Identifier: BSD-2-Clause */
/* Where dat.conf is looked for. */
#include "dat/conf_search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef SYSCONFDIR
#define SYSCONFDIR "/etc"
#endif

static const char configured_path[] = SYSCONFDIR "/dat.conf";

static const char *const usual_paths[] = {
	"/etc/dat.conf",
	"/etc/rdma/dat.conf",
	"/etc/ofed/dat.conf",
	"/usr/local/etc/dat.conf",
};

/*
 * Returns whether the search is over. It goes on past a file without entries, so that the one
 * that we install does not hide the site's own.
 */
static bool try_path(struct dat_conf *conf, const char *path, dat_conf_report_fn *report,
		     void *context)
{
	if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
		return false;
	return dat_conf_read(conf, path, report, context) != 0 || conf->count > 0;
}

void dat_conf_search(struct dat_conf *conf, dat_conf_report_fn *report, void *context)
{
	/* The file names libraries to load, so the caller of a set-uid program has no say. */
	const char *override = secure_getenv("DAT_OVERRIDE");

	if (override && *override) {
		dat_conf_read(conf, override, report, context);
		return;
	}
	if (try_path(conf, configured_path, report, context))
		return;
	for (size_t i = 0; i < sizeof(usual_paths) / sizeof(usual_paths[0]); i++) {
		if (strcmp(usual_paths[i], configured_path) != 0 &&
		    try_path(conf, usual_paths[i], report, context))
			return;
	}
}
