/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a name or a setting that a message quotes from breaking its line or driving a terminal. */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* Room for the escaped form of a string that has so many bytes with its zero. */
#define DAT_ESCAPED_SIZE(size) ((size) * (sizeof("\\xff") - 1))

/* Writes control characters as \xNN. Unless the text is UTF-8, so is every byte past ASCII. */
static inline void dat_escape(char *out, const char *text, bool is_utf8)
{
	for (const unsigned char *in = (const unsigned char *)text; *in; in++) {
		if (*in < ' ' || *in == 0x7f || (*in > 0x7f && !is_utf8))
			out += sprintf(out, "\\x%02x", *in);
		else if (*in == 0xc2 && in[1] >= 0x80 && in[1] < 0xa0) /* U+0080 to U+009F */
			out += sprintf(out, "\\x%02x", *++in);
		else
			*out++ = (char)*in;
	}
	*out = '\0';
}

#endif
