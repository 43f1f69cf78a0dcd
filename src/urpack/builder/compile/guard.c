#include "urpack/builder/compile/guard.h"

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/oneapi/interface.h"

#define SOURCE_PREFIX "urpack_source_"

/*
 * The tables that Intel's loaders have asked for since oneAPI 2025.1. Every adapter exports them
 * all, so that it can decline any of those loaders, or hand it over to another adapter.
 */
#define KNOWN_TABLES                                                                               \
	"Adapter BindlessImagesExp CommandBufferExp Context Device DeviceExp Enqueue EnqueueExp "  \
	"Event EventExp Global GraphExp IPCExp Kernel KernelExp Mem MemoryExportExp PhysicalMem "  \
	"Platform Program ProgramExp Queue QueueExp Sampler TensorMapExp USM USMExp UsmP2PExp "    \
	"VirtualMem"

struct staged_file {
	const char *name;
	const char *text;
};

struct staged_files LIST_OF(struct staged_file);

static bool is_part_of_guard(struct pool *pool, const char *path, const struct backend *backend)
{
	return text_starts(path, "src/adapter/fit/") || text_starts(path, "src/adapter/guard/") ||
	       text_equal(path_parent(pool, path), path_join(pool, "src/adapter", backend->name));
}

/* One translation unit: the guard, the source's tables, and an export for each table. */
static const char *unit_text(struct pool *pool, struct guard_job job, struct staged_files parts,
			     struct names own, struct names exported)
{
	struct buffer unit = { .pool = pool };

	FOR_EACH(part, parts)
		if (text_ends(part->name, ".c"))
			buffer_format(&unit, "#include \"%s\"\n", part->name);
	/* No code reads the record, so the linker keeps it only as a part of this text. */
	buffer_format(&unit, "char guard_interface_text[] = \"%s\\0\" \"%s\";\n", job.interface,
		      job.build_record);
	FOR_EACH(table, own)
		buffer_format(&unit, "guard_table_function " SOURCE_PREFIX "%s;\n", *table);
	buffer_format(&unit,
		      "guard_table_function *const guard_source_functions[] = { " SOURCE_PREFIX
		      "%s };\n",
		      names_join(pool, own, ", " SOURCE_PREFIX));
	FOR_EACH(table, exported)
		buffer_format(&unit, "GUARD_EXPORT(%s)\n", *table);
	return buffer_text(&unit);
}

static struct staged_files list_files(struct pool *pool, struct guard_job job)
{
	const struct guard_interface *guard = interface_find_guard(pool, text_bytes(job.interface));
	struct buffer renames = { .pool = pool }, exports = { .pool = pool };
	struct names own = { 0 }, exported = names_split(pool, KNOWN_TABLES, " ");
	struct staged_files files = { 0 };

	for (const struct asset *asset = assets; asset->path; asset++)
		if (is_part_of_guard(pool, asset->path, job.backend))
			LIST_ADD(pool, files, { asset->path + sizeof("src"), asset->content.data });
	for (unsigned i = 0; i < guard->count; i++) {
		const char *name = guard->tables[i].name;

		names_add(pool, &own, name);
		buffer_format(&renames, "#define urGet%sProcAddrTable " SOURCE_PREFIX "%s\n", name,
			      name);
	}
	names_extend(pool, &exported, own);
	exported = names_sorted(pool, exported);

	struct names added = names_without(pool, exported, own);

	FOR_EACH(table, added)
		buffer_format(&exports, " urGet%sProcAddrTable;", *table);

	const char *unit = unit_text(pool, job, files, own, exported);

	LIST_ADD(pool, files, { "unit.c", unit });
	LIST_ADD(pool, files, { "renames.h", buffer_text(&renames) });
	LIST_ADD(pool, files,
		 { "exports.map", text_format(pool, "URPACK_GUARD { global: %s;%s };\n",
					      GUARD_RELEASE_QUERY, buffer_text(&exports)) });
	return files;
}

struct names guard_fingerprint(struct pool *pool, struct guard_job job)
{
	struct staged_files files = list_files(pool, job);
	struct names parts = { 0 };

	FOR_EACH(file, files)
		names_add(pool, &parts, file->text);
	return parts;
}

bool guard_stage(struct pool *pool, struct guard_job job, const char *work, struct error *err)
{
	struct staged_files files = list_files(pool, job);

	FOR_EACH(file, files)
		if (!file_write(text_format(pool, "%s/guard/%s", work, file->name), 0644,
				text_bytes(file->text), err))
			return false;
	return true;
}
