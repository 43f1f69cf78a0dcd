/*
 * Objects outlive the launcher that made them, so these names are a stored format. A unit's
 * sections are UNIT_SECTION, its id, a dot, and then a target, "state" or "replaced". The state is
 * a list of strings: "finished" or "unfinished", "exports" or "", and the options.
 */
#include "node/launcher/unit.h"

#include <string.h>

#include "lib/host/elf.h"
#include "node/vendor/compiler.h"

#define UNIT_SECTION ".oneapi_ur."
/* icpx would take the finished images for a bundle if they kept its name for them. */
#define IMAGE_SECTION ".sycl_image."

/* The linker prints this name as an undefined symbol. */
#define GUARD_SYMBOL                                                                               \
	"oneapi-ur: this SYCL code needs a device link, as for SYCL_EXTERNAL or device_global; "   \
	"link it with the icpx of the module or toolchain file, or add the object that this icpx " \
	"makes with -fsycl -fsycl-link [%s]"

static bool is_bitcode(const struct object_section *section)
{
	return text_starts(section->name, BUNDLE_MARK "sycl-") &&
	       !(section->header.sh_flags & SHF_ALLOC);
}

static struct unit *unit_named(struct pool *pool, struct units *units, const char *id)
{
	/* A unit's sections lie together, so the search ends at once. */
	for (size_t i = units->count; i--;)
		if (text_equal(units->items[i].id, id))
			return &units->items[i];
	return LIST_ADD(pool, *units, { .id = id });
}

static void read_state(struct pool *pool, struct bytes data, struct unit *unit)
{
	const char *text = pool_copy(pool, data.data, data.size), *end = text + data.size;

	for (size_t i = 0; text < end; i++, text += strlen(text) + 1) {
		if (i == 0)
			unit->finished = text_equal(text, "finished");
		else if (i == 1)
			unit->exports = text_equal(text, "exports");
		else
			names_add(pool, &unit->options, text);
	}
}

static void read_part(struct pool *pool, const struct object_section *section, struct units *units)
{
	const char *name = section->name + strlen(UNIT_SECTION), *dot = strchr(name, '.');

	if (!dot)
		return;

	const char *id = pool_copy(pool, name, (size_t)(dot - name)), *part = dot + 1;

	if (text_equal(part, "replaced")) {
		names_add(pool, &units->replaced, id);
		return;
	}

	struct unit *unit = unit_named(pool, units, id);

	if (text_equal(part, "state"))
		read_state(pool, section->data, unit);
	else
		LIST_ADD(pool, unit->bitcodes, { text_copy(pool, part), section->data });
}

struct units units_in(struct pool *pool, const struct object *object)
{
	struct units units = { 0 };

	FOR_EACH(section, object->sections) {
		/* Most sections are code and its relocations, and a link has millions of them. */
		if (section->header.sh_type != SHT_PROGBITS ||
		    section->header.sh_flags & SHF_EXECINSTR)
			continue;
		if (text_starts(section->name, UNIT_SECTION)) {
			read_part(pool, section, &units);
		} else if (is_bitcode(section)) {
			struct unit *unit = unit_named(pool, &units, NULL);

			LIST_ADD(pool, unit->bitcodes,
				 { text_copy(pool, section->name + strlen(BUNDLE_MARK)),
				   section->data });
		} else if (text_starts(section->name, BUNDLE_MARK "sycl-")) {
			units.has_linked_images = true;
		}
	}
	return units;
}

struct units units_in_bundle(struct pool *pool, struct bytes file)
{
	struct bundle_entries entries;
	struct units units = { 0 };

	if (!offload_bundle_read(pool, file, &entries))
		return units;
	FOR_EACH(entry, entries) {
		if (!text_starts(entry->target, "sycl-"))
			continue;

		struct unit *unit = unit_named(pool, &units, NULL);

		LIST_ADD(pool, unit->bitcodes, *entry);
	}
	return units;
}

const char *bitcode_arch(struct pool *pool, const struct bundle_entry *bitcode)
{
	if (!text_starts(bitcode->target, "sycl-"))
		return NULL;

	const char *triple = bitcode->target + strlen("sycl-");

	FOR_EACH(backend, backends) {
		const struct backend_compiler *compiler = compiler_of(*backend);
		size_t size = strlen(compiler->triple);

		if (!text_starts(triple, compiler->triple) || triple[size] != '-')
			continue;
		if (!compiler->has_short_name)
			return compiler->triple;
		/* An AMD architecture may have features after it. */
		return pool_copy(pool, triple + size + 1, strcspn(triple + size + 1, ":"));
	}
	return NULL;
}

struct group {
	struct object *object;
	const char *id;
	size_t section;
	struct buffer content;
};

static void group_take(struct group *group, size_t section)
{
	Elf64_Word index = section;

	group->object->sections.items[section].header.sh_flags |= SHF_GROUP;
	buffer_add(&group->content, &index, sizeof(index));
	group->object->sections.items[group->section].data = buffer_bytes(&group->content);
}

static size_t group_add(struct group *group, struct object_section section)
{
	size_t index = object_add_section(group->object, section);

	group_take(group, index);
	return index;
}

/* Local symbols would have to come first in the table. A weak, hidden one serves as well. */
static size_t add_private_symbol(struct object *object, const char *name, size_t section,
				 Elf64_Addr value)
{
	const Elf64_Sym entry = { .st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE),
				  .st_other = STV_HIDDEN,
				  .st_value = value };

	return object_add_symbol(object, (struct object_symbol){ name, entry, section });
}

static struct group group_start(struct object *object, const char *id)
{
	const Elf64_Word flags = GRP_COMDAT;
	const Elf64_Shdr header = { .sh_type = SHT_GROUP,
				    .sh_link = object->symbol_table,
				    .sh_addralign = sizeof(flags),
				    .sh_entsize = sizeof(flags) };
	const struct object_section anchor = { ".rodata.oneapi_ur",
					       { .sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC },
					       { "", 1 } };
	struct group group = {
		.object = object,
		.id = id,
		.section = object_add_section(object,
					      (struct object_section){ .name = ".group", header }),
		.content.pool = object->pool,
	};

	buffer_add(&group.content, &flags, sizeof(flags));

	/* A group is known by the name of a symbol, which needs a section to lie in. */
	size_t signature = add_private_symbol(object, text_format(object->pool, "oneapi_ur.%s", id),
					      group_add(&group, anchor), 0);

	object->sections.items[group.section].header.sh_info = signature;
	return group;
}

static struct object_section excluded_section(const char *name, struct bytes data)
{
	return (struct object_section){
		name, { .sh_type = SHT_PROGBITS, .sh_flags = SHF_EXCLUDE, .sh_addralign = 1 }, data
	};
}

static void add_part(struct group *group, const char *part, struct bytes data)
{
	const char *name = text_format(group->object->pool, UNIT_SECTION "%s.%s", group->id, part);

	group_add(group, excluded_section(name, data));
}

static void add_relocations(struct group *group, size_t section, struct bytes entries)
{
	struct object *object = group->object;
	const char *name =
		text_format(object->pool, ".rela%s", object->sections.items[section].name);
	const Elf64_Shdr header = { .sh_type = SHT_RELA,
				    .sh_flags = SHF_INFO_LINK,
				    .sh_link = object->symbol_table,
				    .sh_info = section,
				    .sh_addralign = 8,
				    .sh_entsize = sizeof(Elf64_Rela) };

	group_add(group, (struct object_section){ name, header, entries });
}

/* Gives the new index of each of the sections of `images`, or 0 for one that is left out. */
static size_t *copy_sections(struct group *group, const struct object *images)
{
	struct pool *pool = group->object->pool;
	size_t *places = pool_alloc(pool, images->sections.count * sizeof(*places));

	for (size_t i = 0; i < images->sections.count; i++) {
		struct object_section section = images->sections.items[i];

		if (!(section.header.sh_flags & SHF_ALLOC) || section.header.sh_type == SHT_NOTE ||
		    text_equal(section.name, ".eh_frame"))
			continue;
		if (text_starts(section.name, BUNDLE_MARK))
			section.name = text_format(pool, IMAGE_SECTION "%s",
						   section.name + strlen(BUNDLE_MARK));
		/* Strings are found by their distance from the section's start, so none may move.
		 */
		section.header.sh_flags &= ~(Elf64_Xword)(SHF_MERGE | SHF_STRINGS | SHF_LINK_ORDER);
		section.header.sh_entsize = section.header.sh_link = 0;
		places[i] = group_add(group, section);
	}
	return places;
}

static size_t copy_symbol(struct group *group, const struct object *images, const size_t *places,
			  size_t index)
{
	struct object_symbol symbol;

	if (!index || !object_symbol(images, index, &symbol))
		return 0;
	if (!symbol.section || symbol.section >= images->sections.count)
		return object_add_symbol(group->object, symbol);
	return add_private_symbol(
		group->object,
		text_format(group->object->pool, "oneapi_ur.%s.%zu", group->id, index),
		places[symbol.section], symbol.entry.st_value);
}

/* Does what `ld -r` would, which could not make a group of them. */
static void add_images(struct group *group, const struct object *images)
{
	struct pool *pool = group->object->pool;
	size_t *places = copy_sections(group, images);
	size_t count = images->sections.items[images->symbol_table].data.size / sizeof(Elf64_Sym);
	size_t *symbols = pool_alloc(pool, count * sizeof(*symbols));

	FOR_EACH(section, images->sections) {
		size_t subject = section->header.sh_info;
		struct buffer entries = { .pool = pool };
		Elf64_Rela entry;

		if (section->header.sh_type != SHT_RELA || subject >= images->sections.count ||
		    !places[subject])
			continue;
		for (size_t i = 0; TAKE_NTH(section->data, i, &entry); i++) {
			size_t old = ELF64_R_SYM(entry.r_info);

			if (old < count && !symbols[old])
				symbols[old] = copy_symbol(group, images, places, old);
			entry.r_info = ELF64_R_INFO(old < count ? symbols[old] : 0,
						    ELF64_R_TYPE(entry.r_info));
			buffer_add(&entries, &entry, sizeof(entry));
		}
		add_relocations(group, places[subject], buffer_bytes(&entries));
	}
	/* GNU ld obeys the flag that keeps .tgtimg only in a file that has this mark. */
	if (images->header.e_ident[EI_OSABI])
		group->object->header.e_ident[EI_OSABI] = images->header.e_ident[EI_OSABI];
}

/* A constructor survives --gc-sections, and a hidden symbol is missed even in a shared library. */
static void add_guard(struct group *group)
{
	static const Elf64_Addr pointer;
	struct pool *pool = group->object->pool;
	const struct object_symbol guard = {
		.name = text_format(pool, GUARD_SYMBOL, group->id),
		.entry = { .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
			   .st_other = STV_HIDDEN },
	};
	const Elf64_Rela entry = { .r_info = ELF64_R_INFO(object_add_symbol(group->object, guard),
							  R_X86_64_64) };
	const Elf64_Shdr header = { .sh_type = SHT_INIT_ARRAY,
				    .sh_flags = SHF_ALLOC | SHF_WRITE,
				    .sh_addralign = sizeof(pointer) };
	size_t section = group_add(
		group,
		(struct object_section){ ".init_array", header, { &pointer, sizeof(pointer) } });

	add_relocations(group, section,
			(struct bytes){ pool_copy(pool, &entry, sizeof(entry)), sizeof(entry) });
}

/* OpenMP's bundles may remain, and icpx then needs the section that stands for the host's code. */
static void empty_bundle(struct object *object)
{
	bool has_others = false;

	FOR_EACH(section, object->sections)
		has_others |= text_starts(section->name, BUNDLE_MARK) && !is_bitcode(section) &&
			      !text_starts(section->name, BUNDLE_MARK "host-");
	FOR_EACH(section, object->sections)
		if (is_bitcode(section) || (!has_others && text_starts(section->name, BUNDLE_MARK)))
			*section = excluded_section(".oneapi_ur", (struct bytes){ "", 0 });
}

static const char *id_of(struct pool *pool, const struct unit *unit)
{
	struct buffer sums = { .pool = pool };
	size_t size = 0;

	FOR_EACH(bitcode, unit->bitcodes) {
		buffer_format(&sums, "%s %s\n", bitcode->target,
			      bytes_checksum(pool, bitcode->data));
		size += bitcode->data.size;
	}
	return text_format(pool, "%s_%zx", text_checksum(pool, buffer_text(&sums)), size);
}

void unit_store(struct object *object, const struct unit *unit, const struct object *images)
{
	struct group group = group_start(object, unit->id ?: id_of(object->pool, unit));
	struct buffer state = { .pool = object->pool };

	empty_bundle(object);
	buffer_format(&state, "%s%c%s%c", unit->finished ? "finished" : "unfinished", 0,
		      unit->exports ? "exports" : "", 0);
	FOR_EACH(option, unit->options)
		buffer_add(&state, *option, strlen(*option) + 1);
	add_part(&group, "state", buffer_bytes(&state));
	FOR_EACH(bitcode, unit->bitcodes)
		add_part(&group, bitcode->target, bitcode->data);
	if (!unit->finished)
		add_guard(&group);
	else if (images)
		add_images(&group, images);
}

void unit_replace(struct object *object, const char *id)
{
	/* endbr64 and ret. The guard is called where the unit's own group came first and stayed. */
	static const unsigned char nothing[] = { 0xf3, 0x0f, 0x1e, 0xfa, 0xc3 };
	const struct object_section code = {
		".text",
		{ .sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR },
		{ nothing, sizeof(nothing) },
	};
	struct group group = group_start(object, id);

	add_part(&group, "replaced", (struct bytes){ "", 1 });
	add_private_symbol(object, text_format(object->pool, GUARD_SYMBOL, id),
			   object_add_section(object, code), 0);
}

struct bytes unit_as_bundle(struct pool *pool, const struct unit *unit)
{
	struct object object = object_empty(pool);

	FOR_EACH(bitcode, unit->bitcodes) {
		const char *name = text_format(pool, BUNDLE_MARK "%s", bitcode->target);

		object_add_section(&object, excluded_section(name, bitcode->data));
	}
	object_add_section(&object, excluded_section(BUNDLE_MARK "host-x86_64-unknown-linux-gnu",
						     (struct bytes){ "", 1 }));
	return object_write(&object);
}
