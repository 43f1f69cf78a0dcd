/*
 * An x86-64 object file in memory. Sections and global symbols can be added to it. None can be
 * removed, so every index in the file keeps its meaning.
 */
#pragma once

#include <elf.h>

#include "lib/base/text.h"

struct object_section {
	const char *name;
	Elf64_Shdr header; /* object_write() sets its name, offset and size */
	struct bytes data;
};

struct object {
	struct pool *pool;
	Elf64_Ehdr header;
	struct LIST_OF(struct object_section) sections;
	size_t section_names, symbol_table, index_table; /* the index of each; 0 for none */
	/* The tables of symbols, once one was added. */
	struct buffer symbols, symbol_names, symbol_sections;
};

struct object_symbol {
	const char *name;
	Elf64_Sym entry;
	size_t section; /* 0 where the symbol is in none; entry.st_shndx then says what it is */
};

/* Safe on any bytes, which the object borrows. False for all but a whole x86-64 object. */
bool object_read(struct pool *pool, struct bytes file, struct object *object);

/* One with no code. */
struct object object_empty(struct pool *pool);

/* False past the last symbol of the file as it was read. */
bool object_symbol(const struct object *object, size_t index, struct object_symbol *symbol);

/* Each gives the new index. The object must have a symbol table. */
size_t object_add_section(struct object *object, struct object_section section);
size_t object_add_symbol(struct object *object, struct object_symbol symbol);

struct bytes object_write(struct object *object);
