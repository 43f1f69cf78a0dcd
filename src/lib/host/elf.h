/* What the dynamic linker would read in an ELF file. Results live in the pool. */
#pragma once

#include "lib/model/artifact.h"

struct elf_import {
	const char *name;
	const char *version; /* or NULL */
	const char *library; /* that the version is asked of, or NULL */
	bool weak;
};

struct elf_facts {
	unsigned machine;
	const struct arch *arch; /* NULL for one that we do not package for */
	bool shared; /* a shared object, or a position-independent program */
	bool text_relocations;
	bool executable_stack;
	const char *soname; /* or NULL */
	const char *build_id; /* in hex, or NULL */
	struct names needed;
	struct names rpath; /* one name an entry; an empty entry is kept as "" */
	struct names runpath;
	struct LIST_OF(struct elf_import) imports;
	struct names exports;
	struct LIST_OF(size_t) export_addresses; /* in the same order */
	struct version_needs version_needs;
	struct names versions; /* that it defines */
};

/* Safe on any bytes. `name` is only for messages. */
MUST_CHECK bool elf_inspect(struct pool *pool, const char *name, struct bytes image,
			    struct elf_facts *facts, struct error *err);

MUST_CHECK bool elf_read(struct pool *pool, const char *path, struct elf_facts *facts,
			 struct error *err);

/* The highest version asked for in a family: "2.34" for "GLIBC". NULL when there is none. */
const char *elf_floor(const struct elf_facts *facts, const char *family);
