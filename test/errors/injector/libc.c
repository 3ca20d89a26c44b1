/* SPDX-License-Identifier: BSD-2-Clause */
/* How each function of libc and each system call fails, and what it makes or frees. */
#include <dirent.h>
#include <dlfcn.h>
#include <glob.h>
#include <netdb.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "ledger.h"
#include "sweep.h"

/* Memory */

static void moves(const struct call *call, const word *arguments, word result)
{
	if (result == call->failure)
		return;
	ledger_remove(arguments[0]);
	ledger_add(call, result);
}

/* It is made through syscall(), whose first argument is the number. */
static void remaps(const struct call *call, const word *arguments, word result)
{
	moves(call, arguments + 1, result);
}

CALL(aligned_alloc, NULL_WITH(ENOMEM), MAKES);
CALL(malloc, NULL_WITH(ENOMEM), MAKES);
CALL(calloc, NULL_WITH(ENOMEM), MAKES);
CALL(strdup, NULL_WITH(ENOMEM), MAKES);
CALL(realloc, NULL_WITH(ENOMEM), .after = moves);
CALL(reallocarray, NULL_WITH(ENOMEM), .after = moves);
CALL(free, FREES);
CALL(tsearch, NULL_WITH(ENOMEM));
CALL(mmap, MINUS_ONE_WITH(ENOMEM), MAKES);
CALL(mremap, MINUS_ONE_WITH(ENOMEM), .after = remaps);
CALL(munmap, MINUS_ONE_WITH(ENOMEM), FREES, .releases = true);
CALL(madvise, MINUS_ONE_WITH(EAGAIN));
CALL(msync, MINUS_ONE_WITH(ENOMEM));
CALL(userfaultfd, MINUS_ONE_WITH(EMFILE));
CALL(memfd_create, MINUS_ONE_WITH(EMFILE));
CALL(ftruncate, MINUS_ONE_WITH(ENOSPC));
CALL(process_vm_readv, MINUS_ONE_WITH(ENOMEM));
CALL(process_vm_writev, MINUS_ONE_WITH(ENOMEM));

/* Files */

static void holds_listing(const struct call *call, const word *arguments, word result)
{
	const word *const *const list = (const word *const *)arguments[1];

	for (int i = 0; i < (int)result; i++)
		ledger_add(call, (*list)[i]);
	if ((int)result >= 0)
		ledger_add(call, (word)*list);
}

/* As glob itself does before it can fail. */
static struct call *clear_paths(struct call *call, word *arguments)
{
	*(glob_t *)arguments[3] = (glob_t){};
	return call;
}

static void holds_paths(const struct call *call, const word *arguments, word result)
{
	if ((int)result == 0)
		ledger_add(call, arguments[3]);
}

CALL(open, MINUS_ONE_WITH(EMFILE));
CALL(read, MINUS_ONE_WITH(ENOMEM));
CALL(close, MINUS_ONE_WITH(EINTR), .releases = true);
CALL(access, MINUS_ONE_WITH(ENOMEM));
CALL(stat, MINUS_ONE_WITH(ENOMEM));
CALL(fstat, MINUS_ONE_WITH(ENOMEM));
CALL(fcntl, MINUS_ONE_WITH(ENOMEM));
CALL(ioctl, MINUS_ONE_WITH(ENOMEM));
CALL(realpath, NULL_WITH(ENOMEM));
CALL(fopen, NULL_WITH(EMFILE), MAKES);
CALL(ferror, .failure = 1, .error = ENOMEM);
CALL(fclose, MINUS_ONE_WITH(EINTR), FREES, .releases = true);
CALL(opendir, NULL_WITH(EMFILE), MAKES);
CALL(closedir, FREES);
CALL(scandir, MINUS_ONE_WITH(EMFILE), .after = holds_listing);
CALL(glob, .failure = GLOB_NOSPACE, .error = ENOMEM, .before = clear_paths, .after = holds_paths);
CALL(globfree, FREES);

/* Sockets */

static void holds_addresses(const struct call *call, const word *arguments, word result)
{
	holds_first_output(call, arguments + 3, result);
}

CALL(getifaddrs, MINUS_ONE_WITH(EMFILE), .after = holds_first_output);
CALL(freeifaddrs, FREES);
CALL(getaddrinfo, .failure = EAI_MEMORY, .error = ENOMEM, .after = holds_addresses);
CALL(freeaddrinfo, FREES);
CALL(getnameinfo, .failure = EAI_MEMORY, .error = ENOMEM);
CALL(if_nametoindex, NULL_WITH(EMFILE));
CALL(socket, MINUS_ONE_WITH(EMFILE));
CALL(bind, MINUS_ONE_WITH(ENOMEM));
CALL(listen, MINUS_ONE_WITH(ENOMEM));
CALL(connect, MINUS_ONE_WITH(ENOBUFS));
CALL(accept4, MINUS_ONE_WITH(EMFILE));
CALL(getsockname, MINUS_ONE_WITH(ENOBUFS));
CALL(getpeername, MINUS_ONE_WITH(ENOBUFS));
CALL(getsockopt, MINUS_ONE_WITH(ENOBUFS));
CALL(setsockopt, MINUS_ONE_WITH(ENOBUFS));
CALL(send, MINUS_ONE_WITH(ENOBUFS));
CALL(sendto, MINUS_ONE_WITH(ENOBUFS));
CALL(sendmsg, MINUS_ONE_WITH(ENOBUFS));
CALL(recv, MINUS_ONE_WITH(ENOMEM));
CALL(recvfrom, MINUS_ONE_WITH(ENOMEM));
CALL(recvmsg, MINUS_ONE_WITH(ENOMEM));
CALL(shutdown, MINUS_ONE_WITH(ENOBUFS));

/* Threads and waiting */

static struct call infallible;

/* Removing a descriptor from a set takes no resources. */
static struct call *unless_removing(struct call *call, word *arguments)
{
	return (int)arguments[1] == EPOLL_CTL_DEL ? &infallible : call;
}

CALL(pthread_create, RETURNS(EAGAIN), .after = holds_first_output);
CALL(pthread_join, FREES);
CALL(eventfd, MINUS_ONE_WITH(EMFILE));
CALL(epoll_create1, MINUS_ONE_WITH(EMFILE));
CALL(epoll_ctl, MINUS_ONE_WITH(ENOSPC), .before = unless_removing);
CALL(epoll_wait, MINUS_ONE_WITH(EINTR));
CALL(ppoll, MINUS_ONE_WITH(ENOMEM));
CALL(getrandom, MINUS_ONE_WITH(EAGAIN));
CALL(getentropy, MINUS_ONE_WITH(EAGAIN));
CALL(membarrier, MINUS_ONE_WITH(ENOMEM));

/* The rest are naps, and reads and writes of an eventfd, which fail only if they are needless. */
static struct call *by_number(struct call *call, word *arguments)
{
	static struct call *const known[] = {
		[SYS_sendto] = &sendto_call,
		[SYS_sendmsg] = &sendmsg_call,
		[SYS_recvfrom] = &recvfrom_call,
		[SYS_recvmsg] = &recvmsg_call,
		[SYS_ppoll] = &ppoll_call,
		[SYS_epoll_pwait] = &epoll_wait_call,
		[SYS_membarrier] = &membarrier_call,
		[SYS_userfaultfd] = &userfaultfd_call,
		[SYS_madvise] = &madvise_call,
		[SYS_mremap] = &mremap_call,
		[SYS_msync] = &msync_call,
		[SYS_process_vm_readv] = &process_vm_readv_call,
	};
	const unsigned int number = (unsigned int)arguments[0];

	return number < ARRAY_SIZE(known) && known[number] ? known[number] : call;
}

CALL(syscall, .before = by_number);

/* The dynamic loader */

static _Thread_local struct rlimit usual_limit;

static void redirect_newcomer(const struct call *call, const word *arguments, word result)
{
	(void)call, (void)arguments, (void)result;
	setrlimit(RLIMIT_NOFILE, &usual_limit);
	redirect_imports();
}

/* The failure is a real one, so that dlerror() has something to say. */
static struct call *withhold_descriptors(struct call *call, word *arguments)
{
	(void)arguments;
	getrlimit(RLIMIT_NOFILE, &usual_limit);
	if (is_due_to_fail(call))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual_limit.rlim_max });
	return call;
}

CALL(dlopen, .before = withhold_descriptors, .after = redirect_newcomer);
