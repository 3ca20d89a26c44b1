/* SPDX-License-Identifier: BSD-2-Clause */
/* dat.conf entries that share a name, and differ in the rest of their key. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "test/conformance/fixture/fixture.h"

static void expect_adapter(DAT_UINT32 minor_version, const char *address)
{
	DAT_EVD_HANDLE async_evd = DAT_HANDLE_NULL;
	DAT_IA_HANDLE ia;
	DAT_IA_ATTR attr;

	assert_ok(dat_ia_openv("twin", 8, &async_evd, &ia, 2, minor_version, DAT_FALSE));
	assert_ok(dat_ia_query(ia, NULL, DAT_IA_FIELD_ALL, &attr, 0, NULL));
	assert_string_equal(inet_ntoa(((struct sockaddr_in *)attr.ia_address_ptr)->sin_addr),
			    address);
}

TEST(each_opens_its_own_adapter, .bare = true, .settings = "DAT_OVERRIDE=/dev/null")
{
	const int conf = memfd_create("dat.conf", MFD_CLOEXEC);
	char path[32];

	for (int minor = 0; minor < 2; minor++)
		dprintf(conf,
			"twin u2.%d nonthreadsafe default libdaplsoft.so.2 dapl.2.0 \"127.0.0.%d "
			"0\" \"\"\n",
			minor, 1 + minor);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", conf);
	setenv("DAT_OVERRIDE", path, true);

	expect_adapter(0, "127.0.0.1");
	expect_adapter(1, "127.0.0.2");
	expect_adapter(0, "127.0.0.1");
}
