/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts and stops the child process that serves a self-contained sweep. */
#include "dapltest/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dapltest/clock.h"
#include "dapltest/names.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/server.h"

#define EXIT_POLL_US 2000

/* What the child writes to its parent, once. */
struct announcement {
	struct peer_location where;
	char failure[REASON_SIZE];
};

static _Noreturn void run_child(const struct options *options, pid_t parent, int to_parent)
{
	struct announcement announcement = { 0 };
	struct server server = { .timeout_ns = options->timeout_ns };
	bool listening;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);

	/* The parent tells the user everything, from this announcement and from our verdicts. */
	report_quiet();
	listening = server_open(&server, options->command.adapter_name,
				options->port_given ? options->command.port : ANY_PORT,
				announcement.failure);
	if (listening) {
		const struct sockaddr *address = server.adapter.limits.ia_address_ptr;

		memcpy(announcement.where.adapter, server.adapter.name, MAX_NAME + 1);
		memcpy(&announcement.where.address, address, address_size(address));
		announcement.where.port = server.ports.server_port;
	}
	if (write(to_parent, &announcement, sizeof(announcement)) < 0 || !listening)
		_exit(EXIT_FAILURE);
	close(to_parent);
	_exit(server_run(&server) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool await_child(struct peer *peer, int from_child, uint64_t timeout_ns)
{
	struct pollfd readable = { .fd = from_child, .events = POLLIN };
	struct announcement announcement;

	if (poll(&readable, 1, (int)(timeout_ns / NS_PER_MS)) != 1)
		return test_error("starting the peer: %s", process_stop_signal()
								   ? "interrupted"
								   : "it is not ready in time");
	if (read(from_child, &announcement, sizeof(announcement)) != sizeof(announcement))
		return test_error("starting the peer: it died");
	if (*announcement.failure)
		return test_error("%s", announcement.failure);
	peer->where = announcement.where;
	return true;
}

bool peer_start(struct peer *peer, const struct options *options)
{
	pid_t parent = getpid();
	int ends[2];
	bool started;

	*peer = (struct peer){ 0 };
	if (pipe2(ends, O_CLOEXEC))
		return test_error("starting the peer: pipe: %s", strerror(errno));

	peer->pid = fork();
	if (!peer->pid) {
		close(ends[0]);
		run_child(options, parent, ends[1]);
	}
	started = peer->pid > 0 || test_error("starting the peer: fork: %s", strerror(errno));
	close(ends[1]);
	started = started && await_child(peer, ends[0], options->timeout_ns);
	close(ends[0]);
	return started;
}

void peer_stop(const struct peer *peer)
{
	uint64_t deadline = now_ns() + GRACE_NS;

	if (peer->pid <= 0)
		return;
	kill(peer->pid, SIGTERM);
	while (!waitpid(peer->pid, NULL, WNOHANG)) {
		if (now_ns() > deadline) {
			kill(peer->pid, SIGKILL);
			waitpid(peer->pid, NULL, 0);
			return;
		}
		usleep(EXIT_POLL_US);
	}
}
