/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints a line of facts for each item in the generated "items.h". It is C++ for the sake of
 * typeid, which spells out a type with every typedef resolved.
 */
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <typeinfo>

#include "all.h"

template <typename T> static void print_value(const char *name, const T &value)
{
	const unsigned char *bytes = reinterpret_cast<const unsigned char *>(&value);

	printf("%s: %s, bytes ", name, typeid(T).name());
	for (size_t i = 0; i < sizeof(T); i++)
		printf("%02x", bytes[i]);
	putchar('\n');
}

/* Of a pointer to the type, since typeid alone drops const and needs a complete type. */
template <typename T> static const char *spelling()
{
	return typeid(T *).name();
}

#define VALUE(name) print_value(#name, name);
#define TYPEDEF(name) printf("%s: %s\n", #name, spelling<name>());
#define FUNCTION(name) printf("%s(): %s\n", #name, spelling<decltype(name)>());
#define LAYOUT(type) printf("%s: size %zu, alignment %zu\n", #type, sizeof(type), alignof(type));
#define MEMBER(tag, path) \
	printf("%s.%s: offset %zu, %s\n", #tag, #path, offsetof(tag, path), \
	       spelling<decltype(tag::path)>());

int main()
{
#include "items.h"
}
