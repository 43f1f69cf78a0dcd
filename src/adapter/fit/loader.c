#include "adapter/fit/function_tables.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#define TABLE_FUNCTION_START "urGet"
#define TABLE_FUNCTION_END "ProcAddrTable"
#define SIGNATURE "oneAPI DPC++/C++ Compiler "

struct span {
	const char *data;
	size_t size;
};

/* Empty when it does not lie within the whole. */
static struct span part_of(struct span whole, size_t offset, size_t size)
{
	if (offset > whole.size || size > whole.size - offset)
		return (struct span){ "", 0 };
	return (struct span){ whole.data + offset, size };
}

static const char *string_in(struct span strings, size_t offset)
{
	if (offset >= strings.size || !memchr(strings.data + offset, 0, strings.size - offset))
		return "";
	return strings.data + offset;
}

/* The text after the first `word`; empty when there is none. */
static struct span after(struct span text, const char *word)
{
	const char *found = memmem(text.data, text.size, word, strlen(word));
	size_t passed = found ? (size_t)(found - text.data) + strlen(word) : text.size;

	return part_of(text, passed, text.size - passed);
}

static Elf64_Shdr section_header(struct span file, const Elf64_Ehdr *elf, size_t index)
{
	Elf64_Shdr header = { 0 };
	struct span bytes = part_of(file, elf->e_shoff + index * sizeof(header), sizeof(header));

	memcpy(&header, bytes.data, bytes.size);
	return header;
}

static struct span section_named(struct span file, const Elf64_Ehdr *elf, const char *name)
{
	Elf64_Shdr header = section_header(file, elf, elf->e_shstrndx);
	struct span names = part_of(file, header.sh_offset, header.sh_size);

	for (size_t i = 0; i < elf->e_shnum; i++) {
		header = section_header(file, elf, i);
		if (strcmp(string_in(names, header.sh_name), name) == 0)
			return part_of(file, header.sh_offset, header.sh_size);
	}
	return (struct span){ "", 0 };
}

static bool read_signature(struct span section, struct guard_loader *loader)
{
	struct span rest = after(section, SIGNATURE);
	char text[16] = "", year[5], number[3];

	memcpy(text, rest.data, rest.size < sizeof(text) ? rest.size : sizeof(text) - 1);
	if (sscanf(text, "%4[0-9].%2[0-9]", year, number) != 2)
		return false;
	snprintf(loader->release, sizeof(loader->release), "%s.%s", year, number);
	return true;
}

/* `rest` is what follows TABLE_FUNCTION_START in a name. */
static void add_table(struct guard_loader *loader, const char *rest)
{
	const char *end = strstr(rest, TABLE_FUNCTION_END);
	char name[sizeof(loader->tables[0])];

	if (!end || end == rest || loader->table_count == GUARD_MOST_TABLES)
		return;
	snprintf(name, sizeof(name), "%.*s", (int)(end - rest), rest);
	if (!guard_loader_has_table(loader, name))
		memcpy(loader->tables[loader->table_count++], name, sizeof(name));
}

static bool starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The loader answers the rest of its functions itself. */
static bool has_slot(const char *function)
{
	if (!starts(function, "ur") || function[2] < 'A' || function[2] > 'Z')
		return false;
	return !starts(function, "urPrint") && !starts(function, "urLoader") &&
	       strcmp(function, "urDeviceGetSelected") != 0;
}

static void read_exports(struct span symbols, struct span strings, struct guard_loader *loader)
{
	Elf64_Sym symbol;

	for (size_t at = 0; at + sizeof(symbol) <= symbols.size; at += sizeof(symbol)) {
		memcpy(&symbol, symbols.data + at, sizeof(symbol));

		const char *name = string_in(strings, symbol.st_name);

		if (symbol.st_shndx == SHN_UNDEF)
			continue;
		if (starts(name, TABLE_FUNCTION_START))
			add_table(loader, name + strlen(TABLE_FUNCTION_START));
		else if (has_slot(name) && loader->function_count < GUARD_ALL_SLOTS)
			loader->functions[loader->function_count++] = name;
	}
}

/* A loader that exports nothing still holds the names that it looks up in an adapter. */
static void read_table_strings(struct span text, struct guard_loader *loader)
{
	while ((text = after(text, TABLE_FUNCTION_START)).size)
		add_table(loader, string_in(text, 0));
}

bool guard_loader_read(const void *image, size_t size, struct guard_loader *loader)
{
	const struct span file = { image, size };
	Elf64_Ehdr elf;

	loader->release[0] = '\0';
	loader->table_count = loader->function_count = 0;
	if (size < sizeof(elf) || memcmp(image, ELFMAG, SELFMAG) != 0)
		return false;
	memcpy(&elf, image, sizeof(elf));
	loader->machine = elf.e_machine;

	struct span constants = section_named(file, &elf, ".rodata");

	if (!read_signature(section_named(file, &elf, ".comment"), loader))
		read_signature(constants, loader);
	read_exports(section_named(file, &elf, ".dynsym"), section_named(file, &elf, ".dynstr"),
		     loader);
	if (!loader->table_count)
		read_table_strings(constants.size ? constants : file, loader);
	return true;
}

bool guard_loader_has_table(const struct guard_loader *loader, const char *table)
{
	for (unsigned i = 0; i < loader->table_count; i++)
		if (strcmp(loader->tables[i], table) == 0)
			return true;
	return false;
}

bool guard_loader_exports(const struct guard_loader *loader, const char *function)
{
	for (unsigned i = 0; i < loader->function_count; i++)
		if (strcmp(loader->functions[i], function) == 0)
			return true;
	return false;
}
