#include "node/machine/elf_sections.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/text.h"

enum {
	MOST_SECTIONS = 1024,
	LONGEST_NAME = 256
};

bool elf_list_sections(struct pool *pool, const char *name, struct bytes image,
		       struct elf_sections *sections, struct error *err)
{
	const char *start = image.data;
	Elf64_Shdr section, names = { 0 };
	Elf64_Ehdr header;

	*sections = (struct elf_sections){ 0 };
	if (!TAKE(image, 0, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return fail(err, "link it, and name the result",
			    "%s is neither a program nor a shared library", name);
	TAKE(image, header.e_shoff + header.e_shstrndx * sizeof(names), &names);
	for (size_t i = 0; i < header.e_shnum; i++) {
		bool is_whole = TAKE(image, header.e_shoff + i * sizeof(section), &section);

		if (is_whole && (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOBITS))
			continue;
		if (!is_whole || section.sh_offset > image.size ||
		    section.sh_size > image.size - section.sh_offset ||
		    sections->count == MOST_SECTIONS)
			return fail(err, "copy or build it again", "%s is a damaged ELF file",
				    name);

		size_t name_at = MIN(names.sh_offset + section.sh_name, image.size);

		LIST_ADD(
			pool, *sections,
			{ pool_copy(pool, start + name_at, MIN(image.size - name_at, LONGEST_NAME)),
			  section.sh_addr,
			  { start + section.sh_offset, section.sh_size } });
	}
	return true;
}

struct elf_section *elf_section_named(struct elf_sections sections, const char *name)
{
	FOR_EACH(section, sections)
		if (text_equal(section->name, name))
			return section;
	return NULL;
}

const struct elf_section *elf_section_at(struct elf_sections sections, size_t address)
{
	FOR_EACH(section, sections)
		if (address - section->address < section->data.size)
			return section;
	return NULL;
}

struct bytes elf_bytes_at(struct elf_sections sections, size_t address)
{
	const struct elf_section *section = elf_section_at(sections, address);

	if (!section)
		return text_bytes("");

	size_t offset = address - section->address;

	return (struct bytes){ (const char *)section->data.data + offset,
			       section->data.size - offset };
}

struct bytes elf_relocate(struct pool *pool, struct elf_sections sections,
			  const struct elf_section *section)
{
	char *copy = pool_copy(pool, section->data.data, section->data.size);
	const struct elf_section *relocations = elf_section_named(sections, ".rela.dyn");
	Elf64_Rela entry;

	for (size_t i = 0; relocations && TAKE_NTH(relocations->data, i, &entry); i++) {
		size_t offset = entry.r_offset - section->address;

		/* On every processor, a relocation with no symbol is relative to the base. */
		if (!ELF64_R_SYM(entry.r_info) && offset < section->data.size &&
		    section->data.size - offset >= sizeof(entry.r_addend))
			memcpy(copy + offset, &entry.r_addend, sizeof(entry.r_addend));
	}
	return (struct bytes){ copy, section->data.size };
}
