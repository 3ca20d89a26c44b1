/* SPDX-License-Identifier: BSD-2-Clause */
/* DAT's codes, and addresses, as text. */
#ifndef DAPLTEST_NAMES_H
#define DAPLTEST_NAMES_H

#include <dat2/udat.h>
#include <netinet/in.h>

/* Returned by value, so that a call can stand among printf's arguments. */
struct name {
	char text[128];
};

static inline socklen_t address_size(const struct sockaddr *address)
{
	return address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(*address);
}

struct name return_name(DAT_RETURN status);
struct name event_name(DAT_EVENT_NUMBER event);
struct name dto_status_name(DAT_DTO_COMPLETION_STATUS status);
struct name address_name(const struct sockaddr *address);

#endif
