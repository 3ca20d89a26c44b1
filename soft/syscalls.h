/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * System calls for use under the engine's lock, where libc's will not do. Its socket calls are
 * cancellation points, and a thread that was cancelled in one would keep the lock for ever. MPI
 * hooks those that can release memory, and takes a lock there that it also holds to free an LMR.
 */
#ifndef SOFT_SYSCALLS_H
#define SOFT_SYSCALLS_H

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dapl/base.h"

/* With one buffer, the plain calls spare the kernel copying in a header and a vector. */
static inline ssize_t soft_send(int fd, struct iovec *vector, size_t count, int flags)
{
	const struct msghdr message = { .msg_iov = vector, .msg_iovlen = count };

	if (count == 1)
		return syscall(SYS_sendto, fd, vector->iov_base, vector->iov_len,
			       flags | MSG_NOSIGNAL, NULL, 0);
	return syscall(SYS_sendmsg, fd, &message, flags | MSG_NOSIGNAL);
}

static inline ssize_t soft_recv(int fd, struct iovec *vector, size_t count)
{
	struct msghdr message = { .msg_iov = vector, .msg_iovlen = count };

	if (count == 1)
		return syscall(SYS_recvfrom, fd, vector->iov_base, vector->iov_len, 0, NULL, NULL);
	return syscall(SYS_recvmsg, fd, &message, 0);
}

static inline bool soft_has_hung_up(int fd)
{
	struct pollfd socket = { .fd = fd, .events = POLLRDHUP };
	struct timespec no_wait = {};

	return syscall(SYS_ppoll, &socket, 1, &no_wait, NULL, 0) > 0;
}

/* Returns 0 or an errno value. */
static inline int soft_advise(void *pages, size_t size, int advice)
{
	return syscall(SYS_madvise, pages, size, advice) ? errno : 0;
}

static inline void *soft_remap(void *pages, size_t size, size_t new_size)
{
	return (void *)syscall(SYS_mremap, pages, size, new_size, MREMAP_MAYMOVE);
}

#endif
