/* SPDX-License-Identifier: BSD-2-Clause */
/* Accepts clients and serves their tests. A client can hold up or fail only its own thread. */
#include "dapltest/server.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dapltest/names.h"
#include "dapltest/performance.h"
#include "dapltest/process.h"
#include "dapltest/report.h"
#include "dapltest/sweep.h"
#include "dapltest/transaction.h"

struct client {
	struct server *server;
	pthread_t thread;
	DAT_CR_HANDLE request;
	struct command command;
	struct control control;
	struct listener listener;
	bool passed;
	atomic_bool finished; /* publishes the outcome to the main thread */
};

static void say_ready(const struct server *server)
{
	say("Dapltest: Service Point Ready - %s", server->adapter.name);
}

static bool serve_test(struct client *client)
{
	const struct command *command = &client->command;
	struct control *control = &client->control;

	switch (command->test) {
	case TEST_TRANSACTION:
		return transaction_server(control, &client->listener, command);
	case TEST_PERFORMANCE:
		return performance_server(control, &client->listener, command);
	case TEST_SWEEP:
		return sweep_server(control, &client->listener, command);
	default:
		client->server->quitting = true;
		return control_answer(control);
	}
}

static void say_finished(enum test_type test)
{
	if (test == TEST_TRANSACTION) {
		say("Server: Transaction Test Finished for this client");
	} else if (test == TEST_PERFORMANCE) {
		say("Server: Finished performance test.  Detaching.");
		say("Server: Finished performance test.  Exiting.");
	} else if (test == TEST_SWEEP) {
		say("Server: Finished sweep.");
	}
}

static void *serve_client(void *argument)
{
	struct client *client = argument;
	struct server *server = client->server;
	struct control *control = &client->control;
	struct session *session = &control->session;

	client->listener = (struct listener){ .session = session,
					      .ports = &server->ports,
					      .control = &control->link };
	session_open(session, &server->adapter, server->timeout_ns);
	client->passed =
		control_accept(control, client->request, &client->command) && serve_test(client);
	listener_close(&client->listener);

	if (client->passed)
		say_finished(client->command.test);
	else
		test_error("client %s: %s", session->peer_name, session->failure);
	if (!server->quitting && !process_stop_signal())
		say_ready(server);
	control_close(control);
	client->finished = true;
	return NULL;
}

static void collect_clients(struct server *server, bool wait)
{
	for (size_t i = 0; i < MAX_CLIENTS; i++) {
		struct client *client = server->clients[i];

		if (!client || !(wait || client->finished))
			continue;
		pthread_join(client->thread, NULL);
		server->served += client->command.test != TEST_QUIT || !client->passed;
		server->failed += !client->passed;
		free(client);
		server->clients[i] = NULL;
	}
}

/* Returns why it could not, or null. */
static const char *start_client(struct server *server, DAT_CR_HANDLE request, const char *name)
{
	struct client *client;
	size_t slot = 0;
	int error;

	while (server->clients[slot])
		if (++slot == MAX_CLIENTS)
			return "too many clients at once";

	client = calloc(1, sizeof(*client));
	if (!client)
		return "out of memory";
	client->server = server;
	client->request = request;
	client->control.session.is_server = true;
	snprintf(client->control.session.peer_name, MAX_NAME + 1, "%s", name);

	error = pthread_create(&client->thread, NULL, serve_client, client);
	if (error) {
		free(client);
		return strerror(error);
	}
	server->clients[slot] = client;
	return NULL;
}

static void admit(struct server *server, DAT_CR_HANDLE request)
{
	DAT_CR_PARAM parameters = { 0 };
	const char *obstacle;
	struct name name;

	dat_cr_query(request, DAT_CR_FIELD_ALL, &parameters);
	name = address_name(parameters.remote_ia_address_ptr);
	debug("client %s connects", name.text);

	obstacle = start_client(server, request, name.text);
	if (obstacle) {
		complain("turning client %s away: %s", name.text, obstacle);
		dat_cr_reject(request, 0, NULL);
	}
}

static DAT_RETURN listen_on(struct server *server, DAT_CONN_QUAL *port)
{
	DAT_IA_HANDLE ia = server->adapter.ia;
	DAT_RETURN status =
		dat_evd_create(ia, MAX_CLIENTS, DAT_HANDLE_NULL, DAT_EVD_CR_FLAG, &server->evd);

	if (status != DAT_SUCCESS)
		return status;
	if (*port == ANY_PORT)
		return dat_psp_create_any(ia, port, server->evd, DAT_PSP_CONSUMER_FLAG,
					  &server->psp);
	return dat_psp_create(ia, *port, server->evd, DAT_PSP_CONSUMER_FLAG, &server->psp);
}

bool server_open(struct server *server, const char *adapter_name, uint32_t port,
		 char reason[REASON_SIZE])
{
	DAT_CONN_QUAL qualifier = port;
	DAT_RETURN status;

	if (!adapter_choose(&server->adapter, adapter_name, reason))
		return false;

	status = listen_on(server, &qualifier);
	if (status != DAT_SUCCESS) {
		adapter_close(&server->adapter);
		return refuse(reason, "cannot listen on port %u of %s (%s)%s", port,
			      server->adapter.name, return_name(status).text,
			      port_is_busy(status) ? "; choose another with -n" : "");
	}
	server->ports = (struct port_range){ .lock = PTHREAD_MUTEX_INITIALIZER,
					     .server_port = (uint32_t)qualifier };
	return true;
}

bool server_run(struct server *server)
{
	bool healthy = true;

	say_ready(server);
	while (healthy && !server->quitting && !process_stop_signal()) {
		DAT_EVENT event;
		DAT_RETURN status = evd_wait(server->evd, WAIT_SLICE_NS, &event);

		collect_clients(server, false);
		if (status == DAT_SUCCESS)
			admit(server, event.event_data.cr_arrival_event_data.cr_handle);
		else if (status != DAT_QUEUE_EMPTY)
			healthy = test_error("awaiting clients: %s", return_name(status).text);
		adapter_report_events(&server->adapter);
	}

	reject_waiting_requests(server->evd);
	dat_psp_free(server->psp);
	collect_clients(server, true);
	adapter_close(&server->adapter);
	return healthy && !server->failed;
}

bool server_main(const struct options *options)
{
	struct server server = { .timeout_ns = options->timeout_ns };
	const struct command *command = &options->command;
	char reason[REASON_SIZE];
	bool passed;

	if (!server_open(&server, command->adapter_name, command->port, reason))
		return test_error("%s", reason);
	adapter_announce(&server.adapter);
	if (!process_pin(options->cpu)) {
		test_error("cannot run on CPU %u: %s", options->cpu, strerror(errno));
		adapter_close(&server.adapter);
		return false;
	}

	passed = server_run(&server);
	report_set("clients", json_integer(server.served));
	report_set("failed_clients", json_integer(server.failed));
	if (server.failed)
		complain("%u of %u clients failed", server.failed, server.served);
	say("DT_cs_Server (%s):  Exiting.", server.adapter.name);
	return passed;
}
