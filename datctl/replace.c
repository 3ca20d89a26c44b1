/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a temporary file, links the old one as a backup, and renames. */
#include "datctl/replace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datctl/text.h"

static bool fail(struct dat_fault *fault, const char *action, const char *path, const char *why)
{
	dat_fault_set(fault, DAT_SUCCESS, "write-failed", "cannot %s %s: %s", action, path, why);
	return false;
}

static bool has_contents(const char *path, const struct stat *old, const char *contents)
{
	FILE *file = (size_t)old->st_size == strlen(contents) ? fopen(path, "re") : NULL;
	char *found;
	size_t size;
	bool same;

	if (!file)
		return false;
	found = read_all(file, &size);
	same = strcmp(found, contents) == 0;
	free(found);
	fclose(file);
	return same;
}

/* Closes the descriptor. Every user's programs read the file, so the umask has no say. */
static bool fill(int fd, const struct stat *old, const char *contents)
{
	bool filled = dprintf(fd, "%s", contents) == (int)strlen(contents) &&
		      /* Only root may give a file away. Anyone else becomes its owner. */
		      (!old || fchown(fd, old->st_uid, old->st_gid) == 0 || errno == EPERM) &&
		      fchmod(fd, old ? old->st_mode & ACCESSPERMS : 0644) == 0 && fsync(fd) == 0;
	int error = errno;

	if (close(fd) != 0)
		return false;
	errno = error;
	return filled;
}

/* Takes the first free name of FILE.bak, FILE.bak.1 and so on, so that no backup is ever lost. */
static bool back_up(const char *path, char backup[PATH_MAX])
{
	for (unsigned int number = 0;; number++) {
		/* With a precision of 0, the number 0 prints as nothing. */
		if (snprintf(backup, PATH_MAX, "%s.bak%s%.0u", path, number ? "." : "", number) >=
		    PATH_MAX)
			errno = ENAMETOOLONG;
		else if (link(path, backup) == 0)
			return true;
		if (errno != EEXIST)
			return false;
	}
}

static bool install(const char *path, const struct stat *old, const char *contents,
		    struct replacement *result, struct dat_fault *fault)
{
	char temporary[PATH_MAX + sizeof(".XXXXXX")];
	int fd;

	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkstemp(temporary);
	if (fd < 0)
		return fail(fault, "write", path, strerror(errno));
	if (!fill(fd, old, contents))
		fail(fault, "write", path, strerror(errno));
	else if (old && !back_up(path, result->backup))
		fail(fault, "back up", path, strerror(errno));
	else if (rename(temporary, path) != 0)
		fail(fault, "replace", path, strerror(errno));
	else
		result->changed = true;
	if (!result->changed)
		unlink(temporary);
	return result->changed;
}

bool replace_file(const char *path, const char *contents, struct replacement *result,
		  struct dat_fault *fault)
{
	char target[PATH_MAX];
	struct stat old;

	*result = (struct replacement){ 0 };
	if (lstat(path, &old) != 0)
		return errno == ENOENT ? install(path, NULL, contents, result, fault)
				       : fail(fault, "write", path, strerror(errno));
	if (!realpath(path, target) || stat(target, &old) != 0)
		return fail(fault, "follow", path, strerror(errno));
	if (!S_ISREG(old.st_mode))
		return fail(fault, "replace", path, "it is not a regular file");
	return has_contents(target, &old, contents) ||
	       install(target, &old, contents, result, fault);
}
