/* SPDX-License-Identifier: BSD-2-Clause */
/* Where dat.conf and dat.conf.d are looked for. */
#include "dat/conf/search.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/fault.h"
#include "common/macros.h"
#include "dat/conf/settings.h"

#ifndef SYSCONFDIR
#define SYSCONFDIR "/etc"
#endif

static const char configured_path[] = SYSCONFDIR "/dat.conf";

static const char *const paths[] = {
	configured_path,      "/etc/dat.conf",		 "/etc/rdma/dat.conf",
	"/etc/ofed/dat.conf", "/usr/local/etc/dat.conf",
};

static bool is_absence(int error)
{
	return error == ENOENT || error == ENOTDIR;
}

static int is_fragment(const struct dirent *file)
{
	return fnmatch("*.conf", file->d_name, FNM_PERIOD) == 0;
}

/* Not alphasort(): every rank must see the same order, whatever its locale. */
static int in_byte_order(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static void read_fragments(struct dat_conf *conf, const char *beside, dat_conf_report_fn *report,
			   void *context)
{
	char folder[PATH_MAX], path[PATH_MAX + NAME_MAX + 1], cause[128];
	struct dirent **files;
	int count;

	snprintf(folder, sizeof(folder), "%.*sdat.conf.d", (int)(basename(beside) - beside),
		 beside);
	count = scandir(folder, &files, is_fragment, in_byte_order);
	if (count < 0) {
		if (is_absence(errno))
			return;
		dat_note_error(errno);
		snprintf(cause, sizeof(cause), "cannot be read: %s", strerror(errno));
		report(&(struct dat_conf_diagnostic){ DAT_CONF_ERROR, folder, 0, cause }, context);
		return;
	}
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s/%s", folder, files[i]->d_name);
		dat_conf_read(conf, path, report, context);
		free(files[i]);
	}
	free(files);
}

const char *dat_conf_search(struct dat_conf *conf, dat_conf_report_fn *report, void *context)
{
	const char *override = dat_setting_value(DAT_SETTING_OVERRIDE);
	bool refused = false;

	if (*override) {
		dat_conf_read(conf, override, report, context);
		read_fragments(conf, override, report, context);
		return override;
	}
	/* Past a file without entries, so that the one that we install does not hide the site's. */
	for (size_t i = 0; i < ARRAY_SIZE(paths) && !refused; i++) {
		if (i > 0 && strcmp(paths[i], configured_path) == 0)
			continue;
		if (access(paths[i], F_OK) == 0 || !is_absence(errno))
			refused = dat_conf_read(conf, paths[i], report, context) != 0;
		read_fragments(conf, paths[i], report, context);
		if (conf->count > 0)
			return paths[i];
	}
	return NULL;
}
