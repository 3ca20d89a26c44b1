/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Rewrites the slots through which our libraries reach other libraries' functions. Unlike defining
 * those functions in the program, this leaves every other caller alone, and works under ASan.
 */
#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "call.h"

struct library {
	const struct dl_phdr_info *image;
	/* The dynamic section. The loader has made its addresses absolute. */
	uintptr_t entries[DT_NUM];
};

static void redirect(const struct library *library, void **slot, struct call *call)
{
	const uintptr_t page_size = (uintptr_t)getpagesize();

	if (*slot == call->stand_in)
		return;
	/* A lazy slot does not hold the function yet. The global scope has the sanitizer's. */
	if (!call->real)
		call->real =
			dlsym(RTLD_DEFAULT, call->name)
				?: dlsym(dlopen(library->image->dlpi_name, RTLD_LAZY | RTLD_NOLOAD),
					 call->name);
	if (!call->real ||
	    mprotect((void *)((uintptr_t)slot & -page_size), page_size, PROT_READ | PROT_WRITE))
		abort();
	*slot = call->stand_in;
}

static void redirect_table(const struct library *library, int start_tag, int size_tag)
{
	const ElfW(Rela) *const table = (const void *)library->entries[start_tag];
	const ElfW(Sym) *const symbols = (const void *)library->entries[DT_SYMTAB];
	const char *const names = (const char *)library->entries[DT_STRTAB];

	for (size_t i = 0; i < library->entries[size_tag] / sizeof(*table); i++) {
		const char *const name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
		void **const slot = (void **)(library->image->dlpi_addr + table[i].r_offset);

		for (size_t j = 0; *name && j < call_count; j++)
			if (!strcmp(calls[j]->name, name))
				redirect(library, slot, calls[j]);
	}
}

static int redirect_library(struct dl_phdr_info *image, size_t size, void *unused)
{
	struct library library = { .image = image };

	(void)size, (void)unused;
	if (fnmatch("libda[tp]*.so.[12]", basename(image->dlpi_name), 0))
		return 0;
	for (const ElfW(Phdr) *part = image->dlpi_phdr; part < image->dlpi_phdr + image->dlpi_phnum;
	     part++) {
		const ElfW(Dyn) *entry = (const void *)(image->dlpi_addr + part->p_vaddr);

		for (; part->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag < DT_NUM)
				library.entries[entry->d_tag] = entry->d_un.d_ptr;
	}
	redirect_table(&library, DT_RELA, DT_RELASZ);
	redirect_table(&library, DT_JMPREL, DT_PLTRELSZ);
	return 0;
}

void redirect_imports(void)
{
	dl_iterate_phdr(redirect_library, NULL);
}
