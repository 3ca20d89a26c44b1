/* SPDX-License-Identifier: BSD-2-Clause */
/* Guards the consumer's memory twice over: by ASan's poison, and by a pattern. */
#include "arena.h"

#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum {
	PATTERN = 0xa5
};

long __real_syscall(long number, ...);

void arena_create(void)
{
	CHECK(mmap((void *)ARENA, ARENA_SIZE, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (void *)ARENA);
	arena_revoke(ARENA, ARENA_SIZE);
}

void arena_grant(uint64_t address, size_t size)
{
	__asan_unpoison_memory_region((void *)address, size);
}

void arena_revoke(uint64_t address, size_t size)
{
	arena_grant(address, size);
	memset((void *)address, PATTERN, size);
	__asan_poison_memory_region((void *)address, size);
}

__attribute__((no_sanitize("address", "undefined", "coverage"))) bool
arena_is_untouched(uint64_t address, size_t size)
{
	const uint8_t *const bytes = (const uint8_t *)address;
	uint8_t difference = 0;

#pragma clang loop vectorize(enable) interleave_count(4)
	for (size_t i = 0; i < size; i++)
		difference |= bytes[i] ^ PATTERN;
	return !difference;
}

void check_accessible(const void *bytes, size_t size)
{
	CHECK(!size || !__asan_region_is_poisoned((void *)bytes, size));
}

/* The links go round libc's socket calls, and so round ASan's checks of them. */
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_sendto || number == SYS_recvfrom)
		check_accessible((const void *)b, (size_t)c);
	if (number == SYS_sendmsg || number == SYS_recvmsg) {
		const struct msghdr *const message = (const struct msghdr *)b;

		for (size_t i = 0; i < message->msg_iovlen; i++)
			check_accessible(message->msg_iov[i].iov_base, message->msg_iov[i].iov_len);
	}
	/* A careful copy, within this process. */
	if (number == SYS_process_vm_readv) {
		const struct iovec *const sink = (const struct iovec *)b,
					  *const source = (const struct iovec *)d;

		check_accessible(sink->iov_base, sink->iov_len);
		check_accessible(source->iov_base, source->iov_len);
	}
	return __real_syscall(number, a, b, c, d, e, f);
}
