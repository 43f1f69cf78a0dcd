/* What the dynamic linker would read in an ELF file. Results live in the pool. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"
#include "lib/model/arch.h"

/* Copies a record out, as nothing in a damaged file need be aligned. False past the end. */
bool bytes_take(struct bytes from, size_t offset, void *record, size_t size);

#define TAKE(from, offset, record) bytes_take(from, offset, record, sizeof(*(record)))
#define TAKE_NTH(from, index, record) TAKE(from, (index) * sizeof(*(record)), record)

/* A symbol version that a library asks of another: GLIBC_2.17 of libc.so.6. */
struct version_need {
	const char *library;
	const char *version;
};

struct version_needs LIST_OF(struct version_need);

struct elf_import {
	const char *name;
	const char *version; /* or NULL */
	const char *library; /* that the version is asked of, or NULL */
	bool weak;
};

/* Where a DT_RPATH or DT_RUNPATH lies in the image. */
struct elf_search_path {
	size_t entry_offset; /* of its Elf64_Dyn */
	size_t text_offset;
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
	struct LIST_OF(struct elf_search_path) search_paths;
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
