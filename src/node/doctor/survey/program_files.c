#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/survey/survey.h"
#include "node/machine/elf_sections.h"

struct program_reader {
	struct pool *pool;
	struct linker linker;
	struct program *program;
};

static bool is_libsycl(const char *soname)
{
	return text_starts(soname, "libsycl") &&
	       text_matches(soname, "^libsycl(-preview)?\\.so\\.[0-9]+$");
}

/* A library may leave it to the program to bring libsycl. */
static bool uses_sycl(const struct elf_facts *elf)
{
	FOR_EACH(soname, elf->needed)
		if (is_libsycl(*soname))
			return true;
	FOR_EACH(import, elf->imports)
		if (text_equal(import->name, "__sycl_register_lib"))
			return true;
	return false;
}

static bool read_code(struct pool *pool, const char *root, struct program_file *file,
		      struct error *err)
{
	AUTO_POOL struct pool mapping = { 0 };
	struct bytes content;

	return file_map(&mapping, sysroot_outside(pool, root, file->path), &content, err) &&
	       device_code_read(pool, file->path, content, &file->code, err);
}

static bool add_named_file(struct program_reader *reader, const char *outside, struct error *err)
{
	const char *path = reader->program->path;
	AUTO_POOL struct pool scratch = { 0 };
	struct elf_sections sections;
	struct elf_facts elf;
	struct bytes content;

	if (!file_map(&scratch, outside, &content, err))
		return false;
	if (content.size >= 2 && memcmp(content.data, "#!", 2) == 0)
		return fail(
			err,
			"name the program that it starts, or for Python the package's directory",
			"%s is a script", path);
	/* The second refuses an object file. */
	if (!elf_inspect(&scratch, path, content, &elf, err) ||
	    !elf_list_sections(&scratch, path, content, &sections, err))
		return false;
	if (elf.machine != reader->linker.machine)
		return fail(err, "run doctor on a machine that can run it",
			    "%s is for another processor", path);
	names_add(reader->pool, &reader->program->entries, path);
	return true;
}

static bool add_file_of_directory(const struct directory_entry *entry, void *data,
				  struct error *err)
{
	struct program_reader *reader = data;
	struct program *program = reader->program;
	AUTO_POOL struct pool scratch = { 0 };
	bool is_library = strstr(path_name(entry->path), ".so");
	struct elf_facts elf;

	if (S_ISDIR(entry->info.st_mode) || (!is_library && !(entry->info.st_mode & S_IXUSR)))
		return true;

	const char *path = path_join(reader->pool, program->path, entry->relative);

	if (is_library)
		names_add(reader->pool, &program->own_libraries, path);
	if (!S_ISREG(entry->info.st_mode))
		return true;
	/* A damaged library becomes a finding. Scripts and the like are passed over. */
	if (elf_read(&scratch, entry->path, &elf, err)
		    ? elf.machine == reader->linker.machine && uses_sycl(&elf)
		    : is_library && text_matches(err->cause, "cut short|damaged"))
		names_add(reader->pool, &program->entries, path);
	return true;
}

void program_load(struct pool *pool, const struct program *program, const struct linker *linker,
		  struct chain *chain)
{
	struct linker with_own = *linker;

	/* A Python package may itself load a library that another of its libraries needs. */
	with_own.cache = (struct names){ 0 };
	names_extend(pool, &with_own.cache, linker->cache);
	names_extend(pool, &with_own.cache, program->own_libraries);
	FOR_EACH(path, program->entries) {
		bool is_loaded = false;

		FOR_EACH(library, *chain)
			is_loaded |= text_equal(library->path, *path);
		if (!is_loaded)
			linker_load(pool, &with_own, chain, NULL, *path);
	}
}

/* libsycl finds a kernel in whichever file holds it. */
static void forget_kernels_found_elsewhere(struct pool *pool, struct program *program)
{
	struct names held = { 0 };

	FOR_EACH(file, program->files)
		FOR_EACH(image, file->code.images)
			names_extend(pool, &held, image->kernels);
	FOR_EACH(file, program->files)
		if (file->code.lost.count)
			file->code.lost = names_without(pool, file->code.lost, held);
}

static bool read_chain(struct pool *pool, const char *root, struct program *program,
		       struct error *err)
{
	FOR_EACH(library, program->chain) {
		struct program_file file = { .path = library->path };

		if (!program->libsycl && is_libsycl(library->name))
			program->libsycl = library;
		/* A library that is missing or damaged is a finding, not an error. */
		if (!uses_sycl(&library->elf))
			continue;
		if (!read_code(pool, root, &file, err))
			return false;
		if (file.code.images.count || file.code.lost.count)
			LIST_ADD(pool, program->files, file);
	}
	forget_kernels_found_elsewhere(pool, program);
	return true;
}

/* With links resolved, since that is what $ORIGIN means in a program. */
static const char *locate(struct pool *pool, const char *root, const char *name)
{
	const char *real = sysroot_real(pool, root, name);
	const char *command = real || root ? NULL : path_program(pool, name);

	return command ? path_real(pool, command) : real;
}

bool program_read(struct pool *pool, const struct linker *linker, const char *name,
		  struct program *program, struct error *err)
{
	struct program_reader reader = { pool, *linker, program };

	*program = (struct program){ .path = locate(pool, linker->root, name) };

	const char *outside =
		program->path ? sysroot_outside(pool, linker->root, program->path) : NULL;

	if (!outside || (!path_is_file(outside) && !path_is_directory(outside)))
		return fail(err, "name a program, a shared library, or a directory that holds some",
			    "%s is not a file", name);
	if (path_is_file(outside) ? !add_named_file(&reader, outside, err)
				  : !directory_walk(outside, add_file_of_directory, &reader, err))
		return false;
	program_load(pool, program, linker, &program->chain);
	return read_chain(pool, linker->root, program, err);
}
