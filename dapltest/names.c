/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes return codes, events, completion statuses and addresses. */
#include "dapltest/names.h"

#include <netdb.h>
#include <stdio.h>

#include "common/macros.h"
#include "dapltest/clock.h"

struct code {
	unsigned int value;
	const char *name;
};

#define CODE(constant) \
	{ \
		constant, #constant \
	}

static struct name look_up(const struct code *codes, size_t count, unsigned int value)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), "unknown code 0x%x", value);
	for (size_t i = 0; i < count; i++)
		if (codes[i].value == value)
			snprintf(name.text, sizeof(name.text), "%s", codes[i].name);
	return name;
}

struct name return_name(DAT_RETURN status)
{
	const char *type;
	const char *subtype;
	struct name name;

	if (dat_strerror(status, &type, &subtype) != DAT_SUCCESS)
		return look_up(NULL, 0, status);
	snprintf(name.text, sizeof(name.text), "%s%s%s", type, *subtype ? " " : "", subtype);
	return name;
}

struct name event_name(DAT_EVENT_NUMBER event)
{
	static const struct code codes[] = {
		CODE(DAT_DTO_COMPLETION_EVENT),
		CODE(DAT_CONNECTION_REQUEST_EVENT),
		CODE(DAT_CONNECTION_EVENT_ESTABLISHED),
		CODE(DAT_CONNECTION_EVENT_PEER_REJECTED),
		CODE(DAT_CONNECTION_EVENT_NON_PEER_REJECTED),
		CODE(DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR),
		CODE(DAT_CONNECTION_EVENT_DISCONNECTED),
		CODE(DAT_CONNECTION_EVENT_BROKEN),
		CODE(DAT_CONNECTION_EVENT_TIMED_OUT),
		CODE(DAT_CONNECTION_EVENT_UNREACHABLE),
		CODE(DAT_ASYNC_ERROR_EVD_OVERFLOW),
		CODE(DAT_ASYNC_ERROR_IA_CATASTROPHIC),
		CODE(DAT_ASYNC_ERROR_EP_BROKEN),
		CODE(DAT_ASYNC_ERROR_TIMED_OUT),
		CODE(DAT_ASYNC_ERROR_PROVIDER_INTERNAL_ERROR),
	};

	return look_up(codes, ARRAY_SIZE(codes), event);
}

struct name dto_status_name(DAT_DTO_COMPLETION_STATUS status)
{
	static const struct code codes[] = {
		CODE(DAT_DTO_SUCCESS),
		CODE(DAT_DTO_ERR_FLUSHED),
		CODE(DAT_DTO_ERR_LOCAL_LENGTH),
		CODE(DAT_DTO_ERR_LOCAL_EP),
		CODE(DAT_DTO_ERR_LOCAL_PROTECTION),
		CODE(DAT_DTO_ERR_BAD_RESPONSE),
		CODE(DAT_DTO_ERR_REMOTE_ACCESS),
		CODE(DAT_DTO_ERR_REMOTE_RESPONDER),
		CODE(DAT_DTO_ERR_TRANSPORT),
		CODE(DAT_DTO_ERR_RECEIVER_NOT_READY),
		CODE(DAT_DTO_ERR_PARTIAL_PACKET),
		CODE(DAT_DTO_ERR_LOCAL_MM_ERROR),
	};

	return look_up(codes, ARRAY_SIZE(codes), status);
}

struct name address_name(const struct sockaddr *address)
{
	struct name name;

	if (!address || getnameinfo(address, address_size(address), name.text, sizeof(name.text),
				    NULL, 0, NI_NUMERICHOST))
		return (struct name){ "unknown" };
	return name;
}
