/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A provider with nothing but adapters. The device "absent" registers nothing, and "broken" fails
 * to open. An IA reports its field 7 as adapter_name and its library's path as vendor_name, and
 * refuses a graceful close while it has a consumer context. It is related to the IA that its field
 * 7 names; "plain" cannot tell.
 */
#ifndef TEST_REGISTRY_FAKE_PROVIDER_H
#define TEST_REGISTRY_FAKE_PROVIDER_H

#include <dat2/dat_registry.h>

#define FAKE_OPEN_FAILURE (DAT_INVALID_ADDRESS | DAT_INVALID_ADDRESS_UNREACHABLE)

/* Takes a DAT_HANDLE *, and stores the handle that the provider was given. */
#define FAKE_ECHO_OP 77

/* The name of a function that counts the entries between their init and their fini. */
#define FAKE_RUNNING_STR "fake_running"
int fake_running(void);

#endif
