#include "node/launcher/inputs.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/host/elf.h"

#define THIN_MAGIC "!<thin>\n"
#define SYSTEM_DIRECTORIES                                                                         \
	"/usr/local/lib64:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/local/lib:/usr/lib"

static bool starts_with(struct bytes file, const char *magic)
{
	return file.size >= SARMAG && memcmp(file.data, magic, SARMAG) == 0;
}

/* The reading of one file. */
struct scan {
	struct pool *pool;
	struct pool *mappings; /* the bitcode's data holds as long as this */
	struct input_file file;
};

static void add_object(struct scan *scan, struct bytes content)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct units *all = &scan->file.units;
	struct object object;
	struct units units = object_read(&scratch, content, &object)
				     ? units_in(scan->pool, &object)
				     : units_in_bundle(scan->pool, content);

	FOR_EACH(unit, units)
		LIST_ADD(scan->pool, *all, *unit);
	names_extend(scan->pool, &all->replaced, units.replaced);
	all->has_linked_images |= units.has_linked_images;
}

/* A thin archive holds its members' paths, which start from the archive's own directory. */
static void add_thin_member(struct scan *scan, struct bytes names, size_t offset)
{
	struct pool *pool = scan->mappings;
	const char *name = (const char *)names.data + (offset < names.size ? offset : 0);
	const char *end = offset < names.size ? memmem(name, names.size - offset, "/\n", 2) : NULL;
	struct bytes content;
	struct error unreadable;

	if (!end)
		return;
	name = pool_copy(pool, name, (size_t)(end - name));
	if (name[0] != '/')
		name = path_join(pool, path_parent(pool, scan->file.path), name);
	if (file_map(pool, name, &content, &unreadable))
		add_object(scan, content);
}

static size_t number_in(const char *field, size_t size)
{
	size_t number = 0;

	for (; size-- && *field >= '0' && *field <= '9'; field++)
		number = number * 10 + (size_t)(*field - '0');
	return number;
}

static void add_members(struct scan *scan, struct bytes archive)
{
	bool thin = starts_with(archive, THIN_MAGIC);
	struct bytes names = { "", 0 };
	struct ar_hdr header;

	for (size_t at = SARMAG; TAKE(archive, at, &header);) {
		const char *name = header.ar_name;
		bool has_long_name = name[0] == '/' && name[1] >= '0' && name[1] <= '9';

		at += sizeof(header);
		if (thin && has_long_name) {
			add_thin_member(scan, names,
					number_in(name + 1, sizeof(header.ar_name) - 1));
			continue;
		}

		struct bytes member = { (const char *)archive.data + at,
					number_in(header.ar_size, sizeof(header.ar_size)) };

		if (member.size > archive.size - at)
			return;
		if (name[0] == '/' && name[1] == '/')
			names = member;
		else
			add_object(scan, member);
		at += member.size + member.size % 2;
	}
}

static struct input_file scan_file(struct pool *pool, struct pool *mappings, const char *path)
{
	struct scan scan = { pool, mappings, { .path = path } };
	struct bytes content;
	struct error unreadable;

	if (!file_map(mappings, path, &content, &unreadable))
		return scan.file;

	bool thin = starts_with(content, THIN_MAGIC);

	scan.file.is_archive = thin || starts_with(content, ARMAG);
	scan.file.icpx_reads_it = !thin && text_ends(path, scan.file.is_archive ? ".a" : ".o");
	if (scan.file.is_archive)
		add_members(&scan, content);
	else
		add_object(&scan, content);
	return scan.file;
}

struct units inputs_read_units(struct pool *pool, const char *path)
{
	return scan_file(pool, pool, path).units;
}

/* The archive that -l means; NULL where it means a shared library. */
static const char *find_archive(struct pool *pool, const struct link_input *input,
				struct names directories, size_t *place)
{
	bool is_exact = input->name[0] == ':';

	for (*place = 0; *place < directories.count; ++*place) {
		const char *directory = directories.items[*place];
		const char *stem = text_format(pool, "%s/lib%s", directory, input->name);
		const char *path = is_exact ? path_join(pool, directory, input->name + 1)
					    : text_format(pool, "%s.a", stem);

		if (!is_exact && !input->only_static &&
		    path_is_file(text_format(pool, "%s.so", stem)))
			return NULL;
		if (path_is_file(path))
			return path;
	}
	return NULL;
}

struct input_files inputs_find(struct pool *pool, const struct invocation *invocation)
{
	struct input_files files = { 0 };
	struct names directories = { 0 };

	names_extend(pool, &directories, invocation->directories);
	names_extend(pool, &directories, invocation->linker_directories);
	names_extend(pool, &directories, names_split(pool, getenv("LIBRARY_PATH") ?: "", ":"));
	names_extend(pool, &directories, names_split(pool, SYSTEM_DIRECTORIES, ":"));
	FOR_EACH(input, invocation->inputs) {
		AUTO_POOL struct pool mappings = { 0 };
		size_t place = 0;
		const char *path = input->is_library
					   ? find_archive(pool, input, directories, &place)
					   : input->name;

		if (!path)
			continue;

		struct input_file file = scan_file(pool, &mappings, path);

		if (input->only_for_linker ||
		    (input->is_library && place >= invocation->directories.count))
			file.icpx_reads_it = false;
		FOR_EACH(unit, file.units)
			FOR_EACH(bitcode, unit->bitcodes)
				bitcode->data = (struct bytes){ 0 };
		if (file.units.count || file.units.replaced.count || file.units.has_linked_images)
			LIST_ADD(pool, files, file);
	}
	return files;
}

static void add_entry(struct buffer *archive, const char *name, struct bytes content)
{
	buffer_format(archive, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name, 0, 0, 0, 644,
		      content.size);
	buffer_add(archive, content.data, content.size);
	buffer_add(archive, "\n", content.size % 2);
}

void inputs_add_member(struct buffer *archive, struct bytes object)
{
	/* GNU ld refuses an archive with no index, so it gets one of no symbols. */
	if (!archive->size) {
		buffer_format(archive, ARMAG);
		add_entry(archive, "/", (struct bytes){ "\0\0\0\0\0\0\0", 8 });
	}
	add_entry(archive, text_format(archive->pool, "%zx.o/", archive->size), object);
}
