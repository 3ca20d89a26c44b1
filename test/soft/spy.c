/* SPDX-License-Identifier: BSD-2-Clause */
/* Stands in for libc's process_vm_readv and process_vm_writev. */
#include "spy.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "test/conformance/fixture/fixture.h"

struct spy *own_spy, *twin_spy;

static ssize_t tally(long result, atomic_size_t *bytes)
{
	if (result < 0)
		own_spy->refusals++;
	else
		*bytes += (size_t)result;
	return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

ssize_t process_vm_readv(pid_t process, const struct iovec *here, unsigned long here_count,
			 const struct iovec *there, unsigned long there_count, unsigned long flags)
{
	const uint64_t give_up = now() + SECONDS;

	if (own_spy && here->iov_len > 4 * KIB && atomic_exchange(&own_spy->awaits_help, false))
		while (!twin_spy->writes_tried && now() < give_up)
			sleep_for(100);

	const long result =
		syscall(SYS_process_vm_readv, process, here, here_count, there, there_count, flags);

	return own_spy ? tally(result, &own_spy->bytes_read) : result;
}

ssize_t process_vm_writev(pid_t process, const struct iovec *here, unsigned long here_count,
			  const struct iovec *there, unsigned long there_count, unsigned long flags)
{
	if (own_spy)
		own_spy->writes_tried++;
	if (own_spy && own_spy->before_write)
		own_spy->before_write();

	const long result = syscall(SYS_process_vm_writev, process, here, here_count, there,
				    there_count, flags);

	return own_spy ? tally(result, &own_spy->bytes_written) : result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
