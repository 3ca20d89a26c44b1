/* SPDX-License-Identifier: BSD-2-Clause */
/* CRC32c, for the peers that ask for it. libc has none, and it is too small for a dependency. */
#include "soft/iwarp/iwarp.h"

#define POLYNOMIAL UINT32_C(0x82f63b78)

static uint32_t table[UINT8_MAX + 1];

__attribute__((constructor)) static void fill_table(void)
{
	for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
		table[byte] = byte;
		for (int bit = 0; bit < 8; bit++)
			table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? POLYNOMIAL : 0);
	}
}

DAPL_NOINLINE uint32_t iwarp_crc32c(uint32_t crc, const void *bytes, size_t size)
{
	crc = ~crc;
	for (size_t i = 0; i < size; i++)
		crc = crc >> 8 ^ table[(crc ^ ((const uint8_t *)bytes)[i]) & UINT8_MAX];
	return ~crc;
}
