/* SPDX-License-Identifier: BSD-2-Clause */
/* DAT's scalar and address types on Linux. */
#ifndef _DAT_PLATFORM_SPECIFIC_H_
#define _DAT_PLATFORM_SPECIFIC_H_

#include <stddef.h>
#include <stdint.h>
#include <stdio.h> /* consumers rely on getting it from here */
#include <sys/socket.h>
#include <sys/types.h>

typedef uint32_t DAT_UINT32;
typedef uint64_t DAT_UINT64;
typedef unsigned long long DAT_UVERYLONG;
typedef int DAT_COUNT;
typedef int DAT_FD;
typedef void *DAT_PVOID;
typedef DAT_UINT64 DAT_PADDR;

typedef struct sockaddr DAT_SOCK_ADDR;
typedef struct sockaddr_in6 DAT_SOCK_ADDR6;
#define DAT_AF_INET AF_INET
#define DAT_AF_INET6 AF_INET6

/* The arguments of socket(2). */
typedef struct dat_comm {
	int domain;
	int type;
	int protocol;
} DAT_COMM;

/* A buffer alignment, in bytes, that suits every provider. */
#ifndef DAT_OPTIMAL_ALIGNMENT
#define DAT_OPTIMAL_ALIGNMENT 256
#endif

/* A consumer's IA handle is a small integer. */
#define DAT_IA_HANDLE_TO_UL(handle) ((unsigned long)(handle))
#define DAT_UL_TO_IA_HANDLE(number) ((DAT_IA_HANDLE)(number))

/* Decorations that consumers put on their own declarations. */
#define DAT_API
#define DAT_EXPORT extern
#ifndef IN
#define IN
#endif
#ifndef OUT
#define OUT
#endif
#ifndef INOUT
#define INOUT
#endif

#endif
