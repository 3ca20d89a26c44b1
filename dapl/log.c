/* SPDX-License-Identifier: BSD-2-Clause */
/* Formats messages and sends them to stderr or syslog. */
#include "dapl/log.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <syslog.h>
#include <unistd.h>

#include "common/cancellation.h"
#include "common/escape.h"
#include "dapl/manager.h"

enum {
	MESSAGE_SIZE = 768,
	REMEMBERED_FAILURES = 256,
};

static atomic_uint enabled_topics = DAPL_LOG_ERROR | DAPL_LOG_WARNING;
static atomic_uint enabled_destinations = DAPL_LOG_TO_STDERR;

/* Null under DAPL 2.1.10's libdat2, which is why it is not linked. */
static __typeof__(dat_registry_set_failure) *set_failure;

__attribute__((constructor)) static void find_failure_record(void)
{
	set_failure = (__typeof__(set_failure))dlsym(RTLD_DEFAULT, "dat_registry_set_failure");
}

void dapl_log_configure(uint32_t topics, uint32_t destinations)
{
	enabled_topics = topics;
	enabled_destinations = destinations;
}

/* Not by stdio, which allocates: MPI's allocator may be waiting for our caller's lock. */
static void write_to_stderr(const char *message, const char *separator, const char *remedy)
{
	char line[DAT_ESCAPED_SIZE(MESSAGE_SIZE) + MESSAGE_SIZE];
	struct utsname host = {};

	uname(&host);
	snprintf(line, sizeof(line), "%s:%d: DAPL %s: %s%s%s\n", host.nodename, getpid(),
		 dapl_manager.name, message, separator, remedy);

	DAPL_UNUSED const ssize_t written = write(STDERR_FILENO, line, strlen(line));
}

static void emit(enum dapl_topic topic, const char *text, const char *remedy)
{
	const char *const separator = *remedy ? "; " : "";
	char message[DAT_ESCAPED_SIZE(MESSAGE_SIZE)];

	dat_escape(message, text, true);

	const struct dat_cancellation cancellation = dat_cancellation_suspend();

	if (enabled_destinations & DAPL_LOG_TO_STDERR)
		write_to_stderr(message, separator, remedy);
	if (enabled_destinations & DAPL_LOG_TO_SYSLOG)
		syslog(LOG_USER | (topic <= DAPL_LOG_WARNING ? LOG_WARNING : LOG_DEBUG),
		       "DAPL %s: %s%s%s", dapl_manager.name, message, separator, remedy);
	dat_cancellation_resume(cancellation);
}

DAPL_COLD bool dapl_log_is_on(enum dapl_topic topic)
{
	return enabled_topics & topic;
}

DAPL_COLD void dapl_log_write(enum dapl_topic topic, const char *format, ...)
{
	const int saved_errno = errno;
	char message[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	emit(topic, message, "");
	errno = saved_errno;
}

/* Keeps FNV-1a hashes, without a lock or an allocation: a failure may come inside MPI's free(). */
static bool is_news(const char *message)
{
	static _Atomic uint32_t printed[REMEMBERED_FAILURES];
	uint32_t hash = 2166136261;

	for (; *message; message++)
		hash = (hash ^ (unsigned char)*message) * 16777619;
	for (size_t i = 0; i < ARRAY_SIZE(printed); i++) {
		uint32_t found = 0;

		if (atomic_compare_exchange_strong(&printed[i], &found, hash))
			return true;
		if (found == hash)
			return false;
	}
	return true;
}

void dapl_record_failure(const char *cause, const char *reason, const char *remedy)
{
	if (set_failure)
		set_failure(cause, reason, remedy);
}

__attribute__((format(printf, 3, 0))) static void describe(char message[MESSAGE_SIZE], int error,
							   const char *format, va_list arguments)
{
	vsnprintf(message, MESSAGE_SIZE, format, arguments);
	if (error)
		snprintf(strchr(message, '\0'), MESSAGE_SIZE - strlen(message), ": %s",
			 strerror(error));
}

static void log_failure(const char *message, const char *remedy, bool absent)
{
	const enum dapl_topic topic =
		!absent && is_news(message) ? DAPL_LOG_ERROR : DAPL_LOG_DEVICE;

	if (dapl_log_is_on(topic))
		emit(topic, message, remedy);
}

static const char *remedy_for(int error)
{
	return error == EMFILE ? "raise `ulimit -n`" : "";
}

DAPL_COLD void dapl_report(int error, const char *format, ...)
{
	const int saved_errno = errno;
	char message[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	describe(message, error, format, arguments);
	va_end(arguments);
	log_failure(message, remedy_for(error), false);
	errno = saved_errno;
}

__attribute__((format(printf, 5, 0))) static void fail(DAT_RETURN status, const char *cause,
						       const char *remedy, int error,
						       const char *format, va_list arguments)
{
	const bool absent = DAT_GET_TYPE(status) == DAT_PROVIDER_NOT_FOUND;
	const int saved_errno = errno;
	char message[MESSAGE_SIZE];

	describe(message, error, format, arguments);
	dapl_record_failure(cause ?: absent ? "no-such-device" : "provider-error", message, remedy);
	log_failure(message, remedy, absent);
	errno = saved_errno;
}

DAPL_COLD DAT_RETURN dapl_fail(DAT_RETURN status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fail(status, NULL, "", 0, format, arguments);
	va_end(arguments);
	return status;
}

DAPL_COLD DAT_RETURN dapl_fail_errno(int error, const char *format, ...)
{
	const DAT_RETURN status = dapl_status_from_errno(error);
	va_list arguments;

	va_start(arguments, format);
	fail(status, NULL, remedy_for(error), error, format, arguments);
	va_end(arguments);
	return status;
}

DAPL_COLD DAT_RETURN dapl_fail_because(DAT_RETURN status, const char *cause, const char *remedy,
				       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fail(status, cause, remedy, 0, format, arguments);
	va_end(arguments);
	return status;
}

DAT_RETURN dapl_status_from_errno(int error)
{
	/* Some drivers, siw among them, refuse a post with a negative value. */
	switch (abs(error)) {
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
