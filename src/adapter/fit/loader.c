/* Reads a loader by its segments, so that a file and a loaded library give the same answer. */
#include "adapter/fit/function_tables.h"

#include <stdio.h>
#include <string.h>

#define TABLE_FUNCTION_START "urGet"
#define TABLE_FUNCTION_END "ProcAddrTable"
#define SIGNATURE "oneAPI DPC++/C++ Compiler "

struct span {
	const char *data;
	size_t size;
};

struct image {
	struct span segments; /* the program headers */
	struct span file; /* empty for a loaded library */
	Elf64_Addr base; /* of a loaded library */
};

/* Empty when it does not lie within the whole. */
static struct span part_of(struct span whole, size_t offset, size_t size)
{
	if (offset > whole.size || size > whole.size - offset)
		return (struct span){ "", 0 };
	return (struct span){ whole.data + offset, size };
}

static struct span rest_of(struct span whole, size_t offset)
{
	return part_of(whole, offset, whole.size - offset);
}

/* Copies an element of an array, which need not be aligned. False, with zeros, past the end. */
static bool read_element(struct span array, size_t index, void *element, size_t size)
{
	struct span bytes = part_of(array, index * size, size);

	memset(element, 0, size);
	memcpy(element, bytes.data, bytes.size);
	return bytes.size > 0;
}

static size_t word_at(struct span words, size_t index)
{
	Elf64_Word word;

	read_element(words, index, &word, sizeof(word));
	return word;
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

	return rest_of(text, found ? (size_t)(found - text.data) + strlen(word) : text.size);
}

/* Zeros for what is no ELF file. */
static Elf64_Ehdr header_of(struct span file)
{
	Elf64_Ehdr elf;

	read_element(file, 0, &elf, sizeof(elf));
	return memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 ? elf : (Elf64_Ehdr){ 0 };
}

static struct span segments_of(struct span file)
{
	Elf64_Ehdr elf = header_of(file);

	return part_of(file, elf.e_phoff, elf.e_phnum * sizeof(Elf64_Phdr));
}

static struct span section_named(struct span file, const char *name)
{
	Elf64_Ehdr elf = header_of(file);
	struct span sections = part_of(file, elf.e_shoff, elf.e_shnum * sizeof(Elf64_Shdr));
	Elf64_Shdr section;

	read_element(sections, elf.e_shstrndx, &section, sizeof(section));

	struct span names = part_of(file, section.sh_offset, section.sh_size);

	for (size_t i = 0; read_element(sections, i, &section, sizeof(section)); i++)
		if (strcmp(string_in(names, section.sh_name), name) == 0)
			return part_of(file, section.sh_offset, section.sh_size);
	return (struct span){ "", 0 };
}

static struct span contents_of(const struct image *image, const Elf64_Phdr *segment)
{
	if (!(segment->p_flags & PF_R))
		return (struct span){ "", 0 };
	if (image->file.size)
		return part_of(image->file, segment->p_offset, segment->p_filesz);
	return (struct span){ (const char *)(image->base + segment->p_vaddr), segment->p_filesz };
}

/* From an address to the end of its segment. The dynamic linker may have added the base to it. */
static struct span bytes_at(const struct image *image, Elf64_Addr address)
{
	Elf64_Phdr segment;

	if (address >= image->base)
		address -= image->base;
	for (size_t i = 0; read_element(image->segments, i, &segment, sizeof(segment)); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return rest_of(contents_of(image, &segment), address - segment.p_vaddr);
	return (struct span){ "", 0 };
}

/* 0 when the dynamic section has no such entry. */
static Elf64_Xword dynamic_value(const struct image *image, Elf64_Sxword tag)
{
	struct span entries = { "", 0 };
	Elf64_Phdr segment;
	Elf64_Dyn entry;

	for (size_t i = 0; read_element(image->segments, i, &segment, sizeof(segment)); i++)
		if (segment.p_type == PT_DYNAMIC)
			entries = contents_of(image, &segment);
	for (size_t i = 0; read_element(entries, i, &entry, sizeof(entry)) && entry.d_tag; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

static struct span dynamic_table(const struct image *image, Elf64_Sxword tag)
{
	Elf64_Addr address = dynamic_value(image, tag);

	return address ? bytes_at(image, address) : (struct span){ "", 0 };
}

/*
 * Only the hash table tells. The old kind has the number. In GNU's, the last symbol ends the chain
 * of the highest bucket, and an odd word marks the end of a chain.
 */
static size_t count_symbols(const struct image *image)
{
	struct span hash = dynamic_table(image, DT_GNU_HASH);
	size_t words = hash.size / sizeof(Elf64_Word), last = 0;
	size_t first_symbol = word_at(hash, 1);
	size_t buckets = 4 + 2 * word_at(hash, 2), chains = buckets + word_at(hash, 0);

	if (!hash.size)
		return word_at(dynamic_table(image, DT_HASH), 1);
	for (size_t i = buckets; i < chains && i < words; i++)
		last = word_at(hash, i) > last ? word_at(hash, i) : last;
	if (last < first_symbol)
		return 0;
	for (size_t i = chains + last - first_symbol; i < words && word_at(hash, i) % 2 == 0; i++)
		last++;
	return last + 1;
}

static bool find_signature(struct span section, struct guard_loader *loader)
{
	struct span rest = after(section, SIGNATURE);
	char text[16] = "", year[5], number[3];

	memcpy(text, rest.data, rest.size < sizeof(text) ? rest.size : sizeof(text) - 1);
	if (sscanf(text, "%4[0-9].%2[0-9]", year, number) != 2)
		return false;
	snprintf(loader->release, sizeof(loader->release), "%s.%s", year, number);
	return true;
}

static void read_signature(struct span file, struct guard_loader *loader)
{
	if (!find_signature(section_named(file, ".comment"), loader))
		find_signature(section_named(file, ".rodata"), loader);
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

/* The loader answers the other functions itself, so they have no slot. */
static bool has_slot(const char *function)
{
	if (!starts(function, "ur") || function[2] < 'A' || function[2] > 'Z')
		return false;
	return !starts(function, "urPrint") && !starts(function, "urLoader") &&
	       strcmp(function, "urDeviceGetSelected") != 0;
}

static void read_exports(const struct image *image, struct guard_loader *loader)
{
	struct span symbols = dynamic_table(image, DT_SYMTAB);
	struct span strings =
		part_of(dynamic_table(image, DT_STRTAB), 0, dynamic_value(image, DT_STRSZ));
	size_t count = count_symbols(image);
	Elf64_Sym symbol;

	/* This spares each program's start a walk over the thousands of symbols of libsycl. */
	if (!after(strings, TABLE_FUNCTION_END).size)
		return;
	for (size_t i = 0; i < count && read_element(symbols, i, &symbol, sizeof(symbol)); i++) {
		const char *name = string_in(strings, symbol.st_name);

		if (symbol.st_shndx == SHN_UNDEF)
			continue;
		if (starts(name, TABLE_FUNCTION_START))
			add_table(loader, name + strlen(TABLE_FUNCTION_START));
		else if (has_slot(name) && loader->function_count < GUARD_ALL_SLOTS)
			loader->functions[loader->function_count++] = name;
	}
}

/* By their long ending, because memmem() is faster for a longer word. */
static void find_table_strings(struct span text, struct guard_loader *loader)
{
	struct span rest;

	for (; (rest = after(text, TABLE_FUNCTION_END)).size; text = rest) {
		const char *previous = memrchr(text.data, 0, (size_t)(rest.data - text.data));
		const char *name =
			string_in(text, previous ? (size_t)(previous + 1 - text.data) : 0);

		name = strstr(name, TABLE_FUNCTION_START);
		if (name)
			add_table(loader, name + strlen(TABLE_FUNCTION_START));
	}
}

/*
 * A loader that exports nothing still holds the names that it looks up in an adapter. They are all
 * in one segment, and the code that may follow is megabytes long.
 */
static void read_table_strings(const struct image *image, struct guard_loader *loader)
{
	Elf64_Phdr segment;

	for (size_t i = 0; read_element(image->segments, i, &segment, sizeof(segment)); i++)
		if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && !loader->table_count)
			find_table_strings(contents_of(image, &segment), loader);
}

static void read_image(const struct image *image, struct guard_loader *loader)
{
	loader->release[0] = '\0';
	loader->table_count = loader->function_count = 0;
	read_exports(image, loader);
	loader->linked_in = !loader->table_count;
	if (loader->linked_in)
		read_table_strings(image, loader);
}

bool guard_loader_read(const void *data, size_t size, struct guard_loader *loader)
{
	const struct span file = { data, size };

	read_image(&(struct image){ .segments = segments_of(file), .file = file }, loader);
	read_signature(file, loader);
	loader->machine = header_of(file).e_machine;
	return header_of(file).e_ident[0] != 0;
}

void guard_loader_read_loaded(struct guard_object loaded, const void *data, size_t size,
			      struct guard_loader *loader)
{
	const struct span file = { data, size }, in_file = segments_of(file);
	const struct span segments = { (const char *)loaded.segments,
				       loaded.count * sizeof(Elf64_Phdr) };

	read_image(&(struct image){ .segments = segments, .base = loaded.base }, loader);
	/* No two builds have segments of the very same sizes. */
	if (segments.size && in_file.size == segments.size &&
	    memcmp(in_file.data, segments.data, segments.size) == 0)
		read_signature(file, loader);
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
