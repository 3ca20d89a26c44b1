/* SPDX-License-Identifier: BSD-2-Clause */
/* Replaces a file so that a reader sees the old text or the new, and the old is kept. */
#ifndef DATCTL_REPLACE_H
#define DATCTL_REPLACE_H

#include <limits.h>
#include <stdbool.h>

#include "common/fault.h"

struct replacement {
	bool changed;	       /* false if the file had that text already */
	char backup[PATH_MAX]; /* empty if there was no file */
};

/* Follows a symbolic link, and keeps the owner and mode. On failure the file is as it was. */
bool replace_file(const char *path, const char *contents, struct replacement *result,
		  struct dat_fault *fault);

#endif
