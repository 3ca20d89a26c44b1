/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the server, or starts one, and runs the client's side of a test. */
#include "dapltest/client.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "dapltest/names.h"
#include "dapltest/peer.h"
#include "dapltest/performance.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/sweep.h"
#include "dapltest/transaction.h"

/* Of a host's addresses, the first that has the adapter's family, or else the first. */
static bool resolve(struct destination *server)
{
	const struct sockaddr *own = server->adapter->limits.ia_address_ptr;
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	const struct addrinfo *chosen;
	struct addrinfo *list;
	int error = getaddrinfo(server->name, NULL, &hints, &list);

	if (error)
		return test_error("server %s: cannot find its address: %s", server->name,
				  error == EAI_SYSTEM ? strerror(errno) : gai_strerror(error));

	for (chosen = list; chosen->ai_next && chosen->ai_family != own->sa_family;)
		chosen = chosen->ai_next;
	if (chosen->ai_family != own->sa_family)
		chosen = list;
	memcpy(&server->address, chosen->ai_addr, chosen->ai_addrlen);
	freeaddrinfo(list);
	return true;
}

static bool quit_client(const struct destination *server, const struct command *command)
{
	struct control control = { 0 };

	if (control_begin(&control, server))
		control_request(&control, command);
	return control_end(&control);
}

static bool run_test(const struct destination *server, const struct command *command,
		     const struct options *options)
{
	report_set("server", json_text(server->name));
	if (!process_pin(options->cpu))
		return test_error("cannot run on CPU %u: %s", options->cpu, strerror(errno));

	switch (command->test) {
	case TEST_TRANSACTION:
		return transaction_client(server, command);
	case TEST_PERFORMANCE:
		return performance_client(server, command);
	case TEST_SWEEP:
		return sweep_client(server, command, &options->sweep);
	default:
		return quit_client(server, command);
	}
}

static bool run_with_server(const struct options *options)
{
	struct command command = options->command;
	struct adapter adapter;
	struct destination server = { .adapter = &adapter,
				      .name = command.server_name,
				      .timeout_ns = options->timeout_ns };
	bool passed;

	if (!adapter_open(&adapter, command.adapter_name))
		return false;
	memcpy(command.adapter_name, adapter.name, sizeof(adapter.name));

	say("Server Name: %s ", server.name);
	passed = resolve(&server);
	if (passed) {
		say("Server Net Address: %s",
		    address_name((const struct sockaddr *)&server.address).text);
		say("DT_cs_Client: Starting Test ... ");
		passed = run_test(&server, &command, options);
	}
	adapter_close(&adapter);
	say("DT_cs_Client: ========== End of Work -- Client Exiting");
	return passed;
}

static bool run_with_own_peer(const struct options *options)
{
	struct command command = options->command;
	struct adapter adapter;
	struct peer peer;
	bool passed = peer_start(&peer, options) && adapter_open(&adapter, peer.where.adapter);

	if (passed) {
		const struct destination server = { .adapter = &adapter,
						    .name = "on this host",
						    .address = peer.where.address,
						    .timeout_ns = options->timeout_ns };

		command.port = peer.where.port;
		say("Peer: process %d on this host", peer.pid);
		passed = run_test(&server, &command, options);
		adapter_close(&adapter);
	}
	peer_stop(&peer);
	return passed;
}

bool client_main(const struct options *options)
{
	if (*options->command.server_name)
		return run_with_server(options);
	return run_with_own_peer(options);
}
