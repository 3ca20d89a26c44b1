/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks which libdat2 programs get, the cards' kernel modules, and the memory limit. */
#include "datctl/host_check.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/host_fault.h"
#include "datctl/child.h"
#include "datctl/finding.h"
#include "datctl/trial.h"

#define SONAME "libdat2.so.2"

/* As ldd does: the loader prints where it finds each library, and runs nothing. */
static void trace_loader(FILE *report, __attribute__((unused)) const void *context)
{
	setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
	setenv("LD_PRELOAD", SONAME, 1);
	dup2(fileno(report), STDOUT_FILENO);
	execl("/bin/sh", "sh", "-c", ":", (char *)NULL);
}

/* datctl's own run path always leads to ours, so ask about a program that has none. */
static bool find_usual_libdat(char path[PATH_MAX])
{
	int wait_status;
	FILE *report = child_run(trace_loader, NULL, false, &wait_status);
	size_t size;
	char *trace = read_all(report, &size), *found = strstr(trace, SONAME " => ");
	char *end = found ? strstr(found, " (0x") : NULL;
	bool exists = false;

	if (end) {
		*end = '\0';
		exists = realpath(found + strlen(SONAME " => "), path);
	}
	free(trace);
	fclose(report);
	return exists;
}

/* By a symbol's name. Loading OFED DAPL's would run its parser, which some files crash. */
static bool is_ours(const char *path)
{
	static const char symbol[] = "dat_failure_reason";
	FILE *file = fopen(path, "re");
	size_t size;
	char *bytes;
	bool found;

	if (!file)
		return false;
	bytes = read_all(file, &size);
	found = memmem(bytes, size, symbol, sizeof(symbol));
	free(bytes);
	fclose(file);
	return found;
}

static void check_libdat(json_t *findings)
{
	char own[PATH_MAX], usual[PATH_MAX], *folder;
	const char *severity = "warning";
	struct dat_fault fault;
	Dl_info self;

	if (!dladdr((void *)dat_failure_reason, &self) || !realpath(self.dli_fname, own))
		return;
	if (!find_usual_libdat(usual)) {
		dat_fault_set(&fault, DAT_SUCCESS, "libdat-not-found",
			      "programs without a run path will not find %s", own);
	} else if (strcmp(own, usual) == 0) {
		return;
	} else if (is_ours(usual)) {
		dat_fault_set(&fault, DAT_SUCCESS, "libdat-copy",
			      "programs will load %s, but this check used %s", usual, own);
	} else {
		severity = "error";
		dat_fault_set(&fault, DAT_SUCCESS, "libdat-shadowed",
			      "programs will load OFED DAPL's %s, which shadows %s", usual, own);
	}
	folder = shell_word(dirname(own));
	dat_fault_advise(
		&fault,
		"run `export LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}`, or put "
		"that folder first in /etc/ld.so.conf and run `ldconfig`",
		folder);
	free(folder);
	add_finding(findings, severity, &fault);
}

/* These cards run as plain network adapters until a second module adds RDMA. */
static void check_modules(json_t *findings)
{
	static const struct {
		const char *driver, *module;
	} cards[] = {
		{ "mlx4_core", "mlx4_ib" }, { "mlx5_core", "mlx5_ib" }, { "bnxt_en", "bnxt_re" },
		{ "cxgb4", "iw_cxgb4" },    { "ice", "irdma" },		{ "qede", "qedr" },
	};
	struct dat_fault fault;
	char path[PATH_MAX];
	glob_t bound;

	for (size_t i = 0; i < ARRAY_SIZE(cards); i++) {
		snprintf(path, sizeof(path), "/sys/module/%s", cards[i].module);
		if (access(path, F_OK) == 0)
			continue;
		snprintf(path, sizeof(path), "/sys/bus/pci/drivers/%s/*:*", cards[i].driver);
		if (glob(path, GLOB_NOSORT, NULL, &bound) == 0) {
			dat_fault_set(&fault, DAT_SUCCESS, "kernel-module",
				      "%s drives a card, but the kernel module %s is not loaded",
				      cards[i].driver, cards[i].module);
			dat_fault_advise(&fault, "as root, run `modprobe %s`", cards[i].module);
			add_finding(findings, "warning", &fault);
		}
		globfree(&bound);
	}
}

static void check_rdma(json_t *findings)
{
	struct dat_fault fault;
	struct rlimit limit;

	if (!dat_host_has_rdma()) {
		dat_explain_no_rdma(&fault);
	} else if (geteuid() == 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
		   limit.rlim_cur < TRIAL_MEMORY) {
		dat_fault_set(&fault, DAT_SUCCESS, "memlock-limit",
			      "locked memory is limited to %ju KiB, which does not bind root",
			      (uintmax_t)limit.rlim_cur / 1024);
		dat_fault_advise(&fault, "run `datctl check` as the user who runs the jobs");
	} else {
		return;
	}
	add_finding(findings, "warning", &fault);
}

void check_host(json_t *findings)
{
	check_libdat(findings);
	check_rdma(findings);
	check_modules(findings);
}
