#include "node/launcher/object.h"

#include <string.h>

#include "lib/host/elf.h"

static bool take_part(struct bytes file, const Elf64_Shdr *header, struct bytes *part)
{
	*part = (struct bytes){ "", 0 };
	if (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL)
		return true;
	if (header->sh_offset > file.size || header->sh_size > file.size - header->sh_offset)
		return false;
	*part = (struct bytes){ (const char *)file.data + header->sh_offset, header->sh_size };
	return true;
}

static const char *string_at(struct bytes table, size_t offset)
{
	const char *text = table.data;

	return offset < table.size && !text[table.size - 1] ? text + offset : "";
}

bool object_read(struct pool *pool, struct bytes file, struct object *object)
{
	Elf64_Ehdr header;
	Elf64_Shdr first;

	if (!TAKE(file, 0, &header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_REL ||
	    header.e_machine != EM_X86_64 || !TAKE(file, header.e_shoff, &first))
		return false;

	/* Numbers that the file's header is too small for are in the first section's. */
	size_t count = header.e_shnum ?: first.sh_size;

	if (count > file.size / sizeof(first))
		return false;
	*object = (struct object){
		.pool = pool,
		.header = header,
		.sections = { pool_grow(pool, NULL, count, sizeof(struct object_section)), count },
		.section_names =
			header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx,
	};
	for (size_t i = 0; i < count; i++) {
		struct object_section *section = &object->sections.items[i];

		if (!TAKE(file, header.e_shoff + i * sizeof(first), &section->header) ||
		    !take_part(file, &section->header, &section->data))
			return false;
		if (section->header.sh_type == SHT_SYMTAB && section->header.sh_link < count)
			object->symbol_table = i;
		if (section->header.sh_type == SHT_SYMTAB_SHNDX)
			object->index_table = i;
	}
	if (object->section_names >= count)
		return false;
	FOR_EACH(section, object->sections)
		section->name = string_at(object->sections.items[object->section_names].data,
					  section->header.sh_name);
	return true;
}

struct object object_empty(struct pool *pool)
{
	static const Elf64_Sym no_symbol;
	struct object object = {
		.pool = pool,
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 ELFDATA2LSB, EV_CURRENT },
			    .e_type = ET_REL,
			    .e_machine = EM_X86_64,
			    .e_version = EV_CURRENT,
			    .e_ehsize = sizeof(Elf64_Ehdr),
			    .e_shentsize = sizeof(Elf64_Shdr) },
	};

	object_add_section(&object, (struct object_section){ .name = "" });
	object.section_names = object_add_section(
		&object,
		(struct object_section){ ".strtab", { .sh_type = SHT_STRTAB }, { "", 1 } });

	const Elf64_Shdr table = { .sh_type = SHT_SYMTAB,
				   .sh_link = object.section_names,
				   .sh_info = 1,
				   .sh_addralign = 8,
				   .sh_entsize = sizeof(no_symbol) };

	object.symbol_table = object_add_section(
		&object,
		(struct object_section){ ".symtab", table, { &no_symbol, sizeof(no_symbol) } });
	/* Without this section, the program's stack would be executable. */
	object_add_section(&object, (struct object_section){ .name = ".note.GNU-stack",
							     .header.sh_type = SHT_PROGBITS });
	return object;
}

static struct object_section *symbol_names_of(const struct object *object)
{
	return &object->sections.items[object->sections.items[object->symbol_table].header.sh_link];
}

bool object_symbol(const struct object *object, size_t index, struct object_symbol *symbol)
{
	const struct object_section *sections = object->sections.items;
	Elf64_Word section = 0;

	if (!TAKE_NTH(sections[object->symbol_table].data, index, &symbol->entry))
		return false;
	if (symbol->entry.st_shndx < SHN_LORESERVE)
		section = symbol->entry.st_shndx;
	else if (symbol->entry.st_shndx == SHN_XINDEX)
		TAKE_NTH(sections[object->index_table].data, index, &section);
	symbol->section = section;
	symbol->name = string_at(symbol_names_of(object)->data, symbol->entry.st_name);
	return true;
}

size_t object_add_section(struct object *object, struct object_section section)
{
	LIST_ADD(object->pool, object->sections, section);
	return object->sections.count - 1;
}

static struct buffer copy_of(struct pool *pool, struct bytes data)
{
	struct buffer copy = { .pool = pool };

	buffer_add(&copy, data.data, data.size);
	return copy;
}

static void start_adding_symbols(struct object *object)
{
	struct bytes table = object->sections.items[object->symbol_table].data;
	struct bytes sections = object->sections.items[object->index_table].data;

	if (!object->index_table) {
		sections.size = table.size / sizeof(Elf64_Sym) * sizeof(Elf64_Word);
		sections.data = pool_alloc(object->pool, sections.size);
	}
	object->symbols = copy_of(object->pool, table);
	object->symbol_names = copy_of(object->pool, symbol_names_of(object)->data);
	object->symbol_sections = copy_of(object->pool, sections);
}

size_t object_add_symbol(struct object *object, struct object_symbol symbol)
{
	Elf64_Word large_index = symbol.section >= SHN_LORESERVE ? symbol.section : 0;

	if (!object->symbols.pool)
		start_adding_symbols(object);
	if (symbol.section)
		symbol.entry.st_shndx = large_index ? SHN_XINDEX : symbol.section;
	symbol.entry.st_name = object->symbol_names.size;
	buffer_add(&object->symbol_names, symbol.name, strlen(symbol.name) + 1);
	buffer_add(&object->symbols, &symbol.entry, sizeof(symbol.entry));
	buffer_add(&object->symbol_sections, &large_index, sizeof(large_index));
	return object->symbols.size / sizeof(symbol.entry) - 1;
}

static void store_symbols(struct object *object)
{
	const Elf64_Shdr indexes = { .sh_type = SHT_SYMTAB_SHNDX,
				     .sh_link = object->symbol_table,
				     .sh_addralign = sizeof(Elf64_Word),
				     .sh_entsize = sizeof(Elf64_Word) };

	if (!object->index_table && object->sections.count >= SHN_LORESERVE)
		object->index_table = object_add_section(
			object, (struct object_section){ .name = ".symtab_shndx", indexes });
	if (object->index_table)
		object->sections.items[object->index_table].data =
			buffer_bytes(&object->symbol_sections);
	object->sections.items[object->symbol_table].data = buffer_bytes(&object->symbols);
	symbol_names_of(object)->data = buffer_bytes(&object->symbol_names);
}

/* LLVM keeps symbols' names in the same table, so the old one stays and new names follow it. */
static void store_section_names(struct object *object)
{
	struct bytes *table = &object->sections.items[object->section_names].data;
	struct buffer names = copy_of(object->pool, *table);

	FOR_EACH(section, object->sections) {
		if (text_equal(section->name, string_at(*table, section->header.sh_name)))
			continue;
		section->header.sh_name = names.size;
		buffer_add(&names, section->name, strlen(section->name) + 1);
	}
	*table = buffer_bytes(&names);
}

struct bytes object_write(struct object *object)
{
	/* Tools read tables in place, and none needs more than this. */
	const size_t alignment = 16;

	if (object->symbols.pool)
		store_symbols(object);
	store_section_names(object);

	Elf64_Ehdr header = object->header;
	Elf64_Shdr *first = &object->sections.items[0].header;
	size_t count = object->sections.count, names = object->section_names;

	header.e_shoff = sizeof(header);
	FOR_EACH(section, object->sections) {
		if (section->header.sh_type == SHT_NULL)
			continue;
		if (section->header.sh_type != SHT_NOBITS)
			section->header.sh_size = section->data.size;
		section->header.sh_offset = header.e_shoff;
		header.e_shoff += (section->data.size + alignment - 1) / alignment * alignment;
	}
	header.e_shnum = count < SHN_LORESERVE ? count : 0;
	first->sh_size = count < SHN_LORESERVE ? 0 : count;
	header.e_shstrndx = names < SHN_LORESERVE ? names : SHN_XINDEX;
	first->sh_link = names < SHN_LORESERVE ? 0 : names;

	size_t size = header.e_shoff + count * sizeof(*first);
	char *file = pool_alloc(object->pool, size), *next_header = file + header.e_shoff;

	memcpy(file, &header, sizeof(header));
	FOR_EACH(section, object->sections) {
		if (section->data.size)
			memcpy(file + section->header.sh_offset, section->data.data,
			       section->data.size);
		next_header = mempcpy(next_header, &section->header, sizeof(*first));
	}
	return (struct bytes){ file, size };
}
