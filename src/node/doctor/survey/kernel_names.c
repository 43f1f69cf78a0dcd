#include "node/doctor/survey/kernel_names.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/text.h"

/* A kernel is named after a type. C++'s own names of types lack this prefix. */
#define KERNEL_PREFIX "_ZTS"

/* The part of libsycl's description of an image that is the same in each version. */
struct description {
	uint64_t image_start, image_end, entries_start, entries_end;
};

/* An entry in its two forms. The second word of the newer holds its version, which is 1. */
struct older_entry {
	uint64_t address, name, size, flags;
};

struct newer_entry {
	uint64_t reserved, version_and_kind, address, name, size, data, more;
};

/* NULL unless the bytes start with a C string that could be a symbol. */
static const char *symbol_in(struct pool *pool, struct bytes bytes)
{
	const unsigned char *text = bytes.data;
	size_t size = 0;

	while (size < bytes.size && (isalnum(text[size]) || text[size] == '_' || text[size] == '$'))
		size++;
	return size && size < bytes.size && !text[size] ? pool_copy(pool, text, size) : NULL;
}

/* The same address also stands in the description of an image that ends there. */
static bool find_from(struct kernel_reader *reader, struct bytes data, size_t offset,
		      uint64_t address, struct description *description)
{
	size_t room = elf_bytes_at(reader->sections, address).size;

	for (; TAKE(data, offset, description); offset += sizeof(address))
		if (description->image_start == address && description->image_end > address &&
		    description->image_end - address <= room) {
			reader->last_found = offset;
			return true;
		}
	return false;
}

/* A program that is not position-independent has the descriptions among its constants. */
static bool find_description(struct kernel_reader *reader, size_t address,
			     struct description *description)
{
	static const char *const places[] = { RELOCATED_DATA, ".rodata" };

	for (size_t i = 0; i < COUNT(places); i++) {
		const struct elf_section *section = elf_section_named(reader->sections, places[i]);

		if (section &&
		    (find_from(reader, section->data, reader->last_found, address, description) ||
		     find_from(reader, section->data, 0, address, description)))
			return true;
	}
	return false;
}

bool kernel_names_of_image(struct pool *pool, struct kernel_reader *reader, size_t address,
			   struct names *names)
{
	struct description description;
	struct older_entry older;
	struct newer_entry newer;

	if (!find_description(reader, address, &description))
		return false;

	struct bytes entries = elf_bytes_at(reader->sections, description.entries_start);
	size_t size = description.entries_end - description.entries_start;

	if (size > entries.size)
		return false;
	entries.size = size;

	bool is_newer = size % sizeof(newer) == 0 && TAKE(entries, 0, &newer) &&
			(newer.version_and_kind & ~0xf0000ULL) == 1;

	for (size_t i = 0; is_newer ? TAKE_NTH(entries, i, &newer) : TAKE_NTH(entries, i, &older);
	     i++) {
		size_t name_at = is_newer ? newer.name : older.name;
		const char *name = symbol_in(pool, elf_bytes_at(reader->sections, name_at));

		if (!name)
			return false;
		names_add(pool, names, name);
	}
	return true;
}

struct names kernel_names_in(struct pool *pool, struct bytes constants)
{
	const char *at = constants.data, *end = at + constants.size;
	struct names names = { 0 };

	while ((at = memmem(at, (size_t)(end - at), KERNEL_PREFIX, strlen(KERNEL_PREFIX)))) {
		const char *name = symbol_in(pool, (struct bytes){ at, (size_t)(end - at) });

		if (name && !text_equal(name, KERNEL_PREFIX))
			names_add(pool, &names, name);
		at += strnlen(at, (size_t)(end - at));
	}
	return names;
}
