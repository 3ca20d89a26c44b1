/* SPDX-License-Identifier: BSD-2-Clause */
/* Formats messages and sends them to stderr or syslog. */
#include "dapl/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <syslog.h>
#include <unistd.h>

#include "dapl/manager.h"

enum {
	MESSAGE_SIZE = 768
};

static atomic_uint enabled_topics = DAPL_LOG_ERROR | DAPL_LOG_WARNING;
static atomic_uint enabled_destinations = DAPL_LOG_TO_STDERR;

void dapl_log_configure(uint32_t topics, uint32_t destinations)
{
	enabled_topics = topics;
	enabled_destinations = destinations;
}

static void emit(enum dapl_topic topic, const char *message, const char *cause)
{
	const char *const separator = *cause ? ": " : "";
	struct utsname host = {};
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	uname(&host);
	if (enabled_destinations & DAPL_LOG_TO_STDERR)
		dprintf(STDERR_FILENO, "%s:%d: DAPL %s: %s%s%s\n", host.nodename, getpid(),
			dapl_manager.name, message, separator, cause);
	if (enabled_destinations & DAPL_LOG_TO_SYSLOG)
		syslog(LOG_USER | (topic <= DAPL_LOG_WARNING ? LOG_WARNING : LOG_DEBUG),
		       "DAPL %s: %s%s%s", dapl_manager.name, message, separator, cause);
	pthread_setcancelstate(cancel_state, NULL);
}

__attribute__((format(printf, 3, 0))) static void report(enum dapl_topic topic, int error,
							 const char *format, va_list arguments)
{
	const int saved_errno = errno;
	char message[MESSAGE_SIZE];

	if (!(enabled_topics & topic))
		return;
	vsnprintf(message, sizeof(message), format, arguments);
	emit(topic, message, error ? strerror(error) : "");
	errno = saved_errno;
}

DAPL_COLD void dapl_log(enum dapl_topic topic, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(topic, 0, format, arguments);
	va_end(arguments);
}

DAPL_COLD DAT_RETURN dapl_fail(DAT_RETURN status, const char *format, ...)
{
	const bool absent = DAT_GET_TYPE(status) == DAT_PROVIDER_NOT_FOUND;
	va_list arguments;

	va_start(arguments, format);
	report(absent ? DAPL_LOG_DEVICE : DAPL_LOG_ERROR, 0, format, arguments);
	va_end(arguments);
	return status;
}

DAPL_COLD DAT_RETURN dapl_fail_errno(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(DAPL_LOG_ERROR, error, format, arguments);
	va_end(arguments);
	return dapl_status_from_errno(error);
}

DAT_RETURN dapl_status_from_errno(int error)
{
	switch (error) {
	case ENOMEM:
	case ENOBUFS:
	case ENOSPC:
	case EMFILE:
	case ENFILE:
	case EAGAIN:
	case EFAULT:
		return DAT_INSUFFICIENT_RESOURCES;
	case EINVAL:
		return DAT_INVALID_PARAMETER;
	case EMSGSIZE:
	case EOVERFLOW:
		return DAT_LENGTH_ERROR;
	case EACCES:
		return DAT_PRIVILEGES_VIOLATION;
	case EPERM:
		return DAT_PROTECTION_VIOLATION;
	case EBUSY:
		return DAT_PROVIDER_IN_USE;
	case EADDRINUSE:
		return DAT_CONN_QUAL_IN_USE;
	case EADDRNOTAVAIL:
	case EAFNOSUPPORT:
		return DAT_INVALID_ADDRESS;
	case ENETUNREACH:
	case EHOSTUNREACH:
		return DAT_INVALID_ADDRESS | DAT_INVALID_ADDRESS_UNREACHABLE;
	case EOPNOTSUPP:
	case ENOSYS:
		return DAT_MODEL_NOT_SUPPORTED;
	default:
		return DAT_INTERNAL_ERROR;
	}
}
