#include "urpack/builder/compile/cmake.h"

#include <elf.h>
#include <string.h>

#include "lib/base/file.h"

#define ORIGIN "$ORIGIN"

enum {
	LIBRARY_SIZE_LIMIT = 512 << 20
};

/* NULL when the image does not reach that far. */
static void *part_of(struct bytes image, size_t offset, size_t size)
{
	return offset <= image.size && size <= image.size - offset ? (char *)image.data + offset
								   : NULL;
}

/* In place, so that nothing moves: the recipe's $ORIGIN is in the text, which thus has room. */
static bool reset_entry(Elf64_Dyn *entry, char *strings, size_t strings_size)
{
	if (entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH)
		return false;
	if (entry->d_un.d_val >= strings_size)
		return false;

	char *text = strings + entry->d_un.d_val;
	size_t size = strnlen(text, strings_size - entry->d_un.d_val);

	if (size < strlen(ORIGIN) || (size == strlen(ORIGIN) && entry->d_tag == DT_RPATH))
		return false;
	memset(text, 0, size);
	memcpy(text, ORIGIN, sizeof(ORIGIN));
	entry->d_tag = DT_RPATH;
	return true;
}

/* True when it changed. An image that cannot be read is left for the audit to refuse. */
static bool reset_image(struct bytes image)
{
	const Elf64_Ehdr *header = part_of(image, 0, sizeof(*header));
	const Elf64_Shdr *sections =
		header ? part_of(image, header->e_shoff, header->e_shnum * sizeof(*sections))
		       : NULL;
	bool changed = false;

	for (size_t i = 0; sections && i < header->e_shnum; i++) {
		if (sections[i].sh_type != SHT_DYNAMIC || sections[i].sh_link >= header->e_shnum)
			continue;

		const Elf64_Shdr *table = &sections[sections[i].sh_link];
		Elf64_Dyn *entries = part_of(image, sections[i].sh_offset, sections[i].sh_size);
		char *strings = part_of(image, table->sh_offset, table->sh_size);

		for (size_t n = 0; entries && strings && n < sections[i].sh_size / sizeof(*entries);
		     n++)
			changed |= reset_entry(&entries[n], strings, table->sh_size);
	}
	return changed;
}

bool search_path_reset(const char *library, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes image;

	if (!file_read(&pool, library, LIBRARY_SIZE_LIMIT, &image, err))
		return false;
	return !reset_image(image) || file_write(library, 0755, image, err);
}
