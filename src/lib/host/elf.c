#include "lib/host/elf.h"

#include <elf.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

enum {
	VERSION_INDEX_MASK = 0x7fff,
	MOST_VERSIONS = 4096,
	LONGEST_BUILD_ID = 64
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are read as they lie");

struct reader {
	struct pool *pool;
	struct bytes image;
	Elf64_Ehdr header;
	struct elf_facts *facts;
	size_t text_budget; /* many entries may point at one long string */
	struct version_need *need_by_index;
	bool damaged;
};

/* One section's bytes, with those of its string table. Empty when the file has no such section. */
struct section {
	struct bytes data;
	struct bytes strings;
};

bool bytes_take(struct bytes from, size_t offset, void *record, size_t size)
{
	if (offset > from.size || size > from.size - offset)
		return false;
	memcpy(record, (const char *)from.data + offset, size);
	return true;
}

static struct bytes part_of(struct reader *reader, size_t offset, size_t size)
{
	if (offset <= reader->image.size && size <= reader->image.size - offset)
		return (struct bytes){ (const char *)reader->image.data + offset, size };
	reader->damaged = true;
	return (struct bytes){ 0 };
}

static struct bytes section_headers(struct reader *reader)
{
	return part_of(reader, reader->header.e_shoff, reader->header.e_shnum * sizeof(Elf64_Shdr));
}

static struct section find_section(struct reader *reader, Elf64_Word type)
{
	struct bytes headers = section_headers(reader);
	struct section section = { 0 };
	Elf64_Shdr header, linked;

	for (size_t i = 0; TAKE_NTH(headers, i, &header); i++) {
		if (header.sh_type != type)
			continue;
		section.data = part_of(reader, header.sh_offset, header.sh_size);
		if (TAKE_NTH(headers, header.sh_link, &linked) && linked.sh_type == SHT_STRTAB)
			section.strings = part_of(reader, linked.sh_offset, linked.sh_size);
		break;
	}
	return section;
}

static const char *string_at(struct reader *reader, struct section section, size_t offset)
{
	if (reader->damaged || offset >= section.strings.size) {
		reader->damaged = true;
		return "";
	}

	const char *text = (const char *)section.strings.data + offset;
	size_t room = section.strings.size - offset, size = strnlen(text, room);

	if (size == room || size > reader->text_budget) {
		reader->damaged = true;
		return "";
	}
	reader->text_budget -= size;
	return pool_copy(reader->pool, text, size);
}

static size_t offset_of(const struct reader *reader, struct bytes part)
{
	return (size_t)((const char *)part.data - (const char *)reader->image.data);
}

static void add_search_path(struct reader *reader, struct section section, size_t index,
			    const Elf64_Dyn *entry)
{
	struct elf_facts *facts = reader->facts;
	struct names *entries = entry->d_tag == DT_RPATH ? &facts->rpath : &facts->runpath;
	char *rest = text_copy(reader->pool, string_at(reader, section, entry->d_un.d_val));

	if (reader->damaged)
		return;
	while (rest)
		names_add(reader->pool, entries, strsep(&rest, ":"));
	LIST_ADD(reader->pool, facts->search_paths,
		 { offset_of(reader, section.data) + index * sizeof(*entry),
		   offset_of(reader, section.strings) + entry->d_un.d_val });
}

static void read_dynamic(struct reader *reader)
{
	struct section section = find_section(reader, SHT_DYNAMIC);
	struct elf_facts *facts = reader->facts;
	Elf64_Dyn entry;

	for (size_t i = 0; TAKE_NTH(section.data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		size_t value = entry.d_un.d_val;

		if (entry.d_tag == DT_SONAME)
			facts->soname = string_at(reader, section, value);
		else if (entry.d_tag == DT_NEEDED)
			names_add(reader->pool, &facts->needed, string_at(reader, section, value));
		else if (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH)
			add_search_path(reader, section, i, &entry);
		else if (entry.d_tag == DT_TEXTREL ||
			 (entry.d_tag == DT_FLAGS && value & DF_TEXTREL))
			facts->text_relocations = true;
	}
}

/* Steps along a chain of version records. False at its end, and where it leaves the section. */
static bool advance(struct reader *reader, struct section section, size_t *offset, size_t step)
{
	*offset += step;
	reader->damaged |= *offset >= section.data.size || *offset % 4 != 0;
	return step && !reader->damaged;
}

static void read_needs_of(struct reader *reader, struct section section, size_t offset,
			  const Elf64_Verneed *file)
{
	struct version_needs *needs = &reader->facts->version_needs;
	const char *library = string_at(reader, section, file->vn_file);
	Elf64_Vernaux entry;

	for (size_t step = file->vn_aux;
	     advance(reader, section, &offset, step) && TAKE(section.data, offset, &entry);
	     step = entry.vna_next) {
		reader->need_by_index[entry.vna_other & VERSION_INDEX_MASK] =
			*LIST_ADD(reader->pool, *needs,
				  { library, string_at(reader, section, entry.vna_name) });
		reader->damaged |= needs->count > MOST_VERSIONS;
	}
}

static void read_version_needs(struct reader *reader)
{
	struct section section = find_section(reader, SHT_GNU_verneed);
	Elf64_Verneed file;

	for (size_t offset = 0; TAKE(section.data, offset, &file);) {
		read_needs_of(reader, section, offset, &file);
		if (!advance(reader, section, &offset, file.vn_next))
			break;
	}
}

static void read_versions(struct reader *reader)
{
	struct section section = find_section(reader, SHT_GNU_verdef);
	Elf64_Verdef version;
	Elf64_Verdaux name;

	for (size_t offset = 0; TAKE(section.data, offset, &version);) {
		size_t name_offset = offset;

		if (!(version.vd_flags & VER_FLG_BASE) &&
		    advance(reader, section, &name_offset, version.vd_aux) &&
		    TAKE(section.data, name_offset, &name))
			names_add(reader->pool, &reader->facts->versions,
				  string_at(reader, section, name.vda_name));
		if (!advance(reader, section, &offset, version.vd_next))
			break;
	}
}

static void read_symbols(struct reader *reader)
{
	struct section section = find_section(reader, SHT_DYNSYM);
	struct bytes versions = find_section(reader, SHT_GNU_versym).data;
	Elf64_Sym symbol;

	for (size_t i = 1; TAKE_NTH(section.data, i, &symbol); i++) {
		const char *name = string_at(reader, section, symbol.st_name);
		unsigned binding = ELF64_ST_BIND(symbol.st_info);
		Elf64_Versym index = 0;

		if (!*name || binding == STB_LOCAL)
			continue;
		if (symbol.st_shndx != SHN_UNDEF) {
			names_add(reader->pool, &reader->facts->exports, name);
			LIST_ADD(reader->pool, reader->facts->export_addresses, symbol.st_value);
			continue;
		}
		TAKE_NTH(versions, i, &index);

		struct version_need need = reader->need_by_index[index & VERSION_INDEX_MASK];

		LIST_ADD(reader->pool, reader->facts->imports,
			 { name, need.version, need.library, binding == STB_WEAK });
	}
}

/* A note's name and its description are each padded to a multiple of four bytes. */
static size_t padded(size_t size)
{
	return (size + 3) / 4 * 4;
}

static const char *build_id_in(struct pool *pool, struct bytes notes)
{
	Elf64_Nhdr note;

	for (size_t offset = 0; TAKE(notes, offset, &note);) {
		size_t name_at = offset + sizeof(note), id_at = name_at + padded(note.n_namesz);
		struct buffer hex = { .pool = pool };
		unsigned char id[LONGEST_BUILD_ID];
		char name[sizeof(ELF_NOTE_GNU)];

		offset = id_at + padded(note.n_descsz);
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(name))
			continue;
		if (!TAKE(notes, name_at, &name) || memcmp(name, ELF_NOTE_GNU, sizeof(name)) != 0)
			continue;
		if (note.n_descsz < 2 || note.n_descsz > sizeof(id) ||
		    !bytes_take(notes, id_at, id, note.n_descsz))
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			buffer_format(&hex, "%02x", id[i]);
		return hex.data;
	}
	return NULL;
}

static void read_notes(struct reader *reader)
{
	struct bytes headers = section_headers(reader);
	size_t budget = reader->image.size; /* many sections may cover the same bytes */
	Elf64_Shdr header;

	for (size_t i = 0; !reader->facts->build_id && TAKE_NTH(headers, i, &header); i++) {
		if (header.sh_type != SHT_NOTE || header.sh_size > budget)
			continue;
		budget -= header.sh_size;
		reader->facts->build_id = build_id_in(
			reader->pool, part_of(reader, header.sh_offset, header.sh_size));
	}
}

static void read_segments(struct reader *reader)
{
	struct bytes headers = part_of(reader, reader->header.e_phoff,
				       reader->header.e_phnum * sizeof(Elf64_Phdr));
	Elf64_Phdr segment;

	for (size_t i = 0; TAKE_NTH(headers, i, &segment); i++) {
		if (segment.p_type == PT_GNU_STACK)
			reader->facts->executable_stack = segment.p_flags & PF_X;
		/* Only to see that the file is not cut short. */
		if (segment.p_type == PT_LOAD)
			part_of(reader, segment.p_offset, segment.p_filesz);
	}
}

static bool read_header(struct reader *reader, const char *name, struct error *err)
{
	const unsigned char *identity = reader->image.data;

	if (reader->image.size < EI_NIDENT || memcmp(identity, ELFMAG, SELFMAG) != 0)
		return fail(err, "check that it is the library", "%s is not an ELF file", name);
	if (identity[EI_CLASS] != ELFCLASS64 || identity[EI_DATA] != ELFDATA2LSB)
		return fail(err, "use a build for x86_64, aarch64 or ppc64le",
			    "%s is not a 64-bit little-endian ELF file", name);
	if (!TAKE(reader->image, 0, &reader->header) || !section_headers(reader).size)
		return fail(err, "copy or build it again",
			    "%s is cut short, or has no section headers", name);
	return true;
}

bool elf_inspect(struct pool *pool, const char *name, struct bytes image, struct elf_facts *facts,
		 struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct reader reader = {
		.pool = pool, .image = image, .facts = facts, .text_budget = 4 * image.size
	};

	if (!read_header(&reader, name, err))
		return false;
	*facts = (struct elf_facts){ .machine = reader.header.e_machine,
				     .arch = arch_of_elf(reader.header.e_machine),
				     .shared = reader.header.e_type == ET_DYN };
	reader.need_by_index =
		pool_alloc(&scratch, (VERSION_INDEX_MASK + 1) * sizeof(struct version_need));
	read_segments(&reader);
	read_dynamic(&reader);
	read_version_needs(&reader);
	read_versions(&reader);
	read_symbols(&reader);
	read_notes(&reader);
	return !reader.damaged ||
	       fail(err, "copy or build it again", "%s is a damaged ELF file", name);
}

bool elf_read(struct pool *pool, const char *path, struct elf_facts *facts, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct bytes image;

	return file_map(&scratch, path, &image, err) && elf_inspect(pool, path, image, facts, err);
}

const char *elf_floor(const struct elf_facts *facts, const char *family)
{
	size_t size = strlen(family);
	const char *highest = NULL;

	FOR_EACH(need, facts->version_needs) {
		if (!text_starts(need->version, family) || need->version[size] != '_')
			continue;

		const char *number = need->version + size + 1;

		/* Packed relocations are asked for by name; they came with this version. */
		if (text_equal(number, "ABI_DT_RELR"))
			number = "2.36";
		if (*number && !number[strspn(number, "0123456789.")] &&
		    (!highest || version_compare(number, highest) > 0))
			highest = number;
	}
	return highest;
}
