/* The parts of a program's file that are loaded into memory. Results live in the pool. */
#pragma once

#include "lib/host/elf.h"

/* `data` points into the image. */
struct elf_section {
	const char *name;
	size_t address;
	struct bytes data;
};

struct elf_sections LIST_OF(struct elf_section);

/* Safe on any bytes. It refuses an object file, whose sections have no addresses yet. */
MUST_CHECK bool elf_list_sections(struct pool *pool, const char *name, struct bytes image,
				  struct elf_sections *sections, struct error *err);

/* NULL when there is none of that name. */
struct elf_section *elf_section_named(struct elf_sections sections, const char *name);

/* The section that holds an address, or NULL; and the bytes from there to that section's end. */
const struct elf_section *elf_section_at(struct elf_sections sections, size_t address);
struct bytes elf_bytes_at(struct elf_sections sections, size_t address);

/* A copy of a section's data, with the pointers that the dynamic linker would fill in at base 0. */
struct bytes elf_relocate(struct pool *pool, struct elf_sections sections,
			  const struct elf_section *section);
