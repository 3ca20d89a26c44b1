/* SPDX-License-Identifier: BSD-2-Clause */
/* Forks a child, and collects its report. */
#include "datctl/child.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

FILE *child_run(void (*job)(FILE *report, const void *context), const void *context, bool may_speak,
		int *wait_status)
{
	FILE *report = fdopen(memfd_create("report", MFD_CLOEXEC), "w+");
	pid_t child;

	/* If it was left ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	child = report ? fork() : -1;
	if (child < 0)
		err(EXIT_FAILURE, "cannot start a process");
	if (child == 0) {
		if (!may_speak)
			dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		signal(SIGALRM, SIG_DFL);
		alarm(CHILD_SECONDS);
		job(report, context);
		fflush(NULL);
		_exit(EXIT_SUCCESS);
	}
	if (waitpid(child, wait_status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait for a process");
	rewind(report);
	return report;
}
