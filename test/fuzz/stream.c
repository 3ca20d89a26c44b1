/* SPDX-License-Identifier: BSD-2-Clause */
/* The wire of a connection manager that meets its peer on a socket. */
#include "handshake.h"

void wire_call_listener(void)
{
	open_acceptor->accepted(open_acceptor, dapl_socket_open(AF_INET), &device.address);
}

void wire_send(struct input bytes)
{
	peer_send(bytes);
}

size_t wire_receive(uint8_t *bytes, size_t room)
{
	const ssize_t count = recv(peer_fd, bytes, room, 0);

	return (size_t)MAX(count, 0);
}

void wire_hang_up(void)
{
	shutdown(peer_fd, SHUT_WR);
}
