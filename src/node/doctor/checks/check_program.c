/* Does the PROGRAM find a libsycl that suits it? */
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/checks/check.h"

static const char *provide_libsycl(const struct exam *exam, const char *soname)
{
	const struct runtime *best = NULL;

	FOR_EACH(runtime, exam->survey->runtimes) {
		const char *file = path_join(exam->pool, runtime->oneapi.library_directory, soname);

		if (sysroot_is_file(exam->root, file) && (!best || runtime->adapter.path))
			best = runtime;
	}
	if (best)
		return remedy_load_runtime(exam, best);
	return text_format(
		exam->pool,
		"install or load the oneAPI that has %s (oneAPI 2025 has libsycl.so.8, and 2026 "
		"libsycl.so.9), or build the program again with this one",
		soname);
}

static void explain_no_libsycl(const struct exam *exam, const struct program *program)
{
	FOR_EACH(library, program->chain)
		if (!library->path) {
			exam_fail(
				exam,
				"load the program's module, or put that library on LD_LIBRARY_PATH",
				"%s needs %s, which is not found", library->needed_by,
				library->name);
			return;
		}
	exam_fail(exam,
		  "link it with -fsycl; or name the library or extension that it opens at run time",
		  program->entries.count ? "%s needs no libsycl, so it is not a SYCL program"
					 : "%s holds no program or library that needs libsycl",
		  program->path);
}

/* The releases of one year share libsycl's soname, and each adds functions. */
static void check_sycl_functions(const struct exam *exam, const struct program *program)
{
	struct pool *pool = exam->pool;
	struct names wanted = { 0 }, exported = { 0 };

	FOR_EACH(library, program->chain) {
		if (library->damage ||
		    (!library->path && !backend_is_driver_library(exam->backend, library->name)))
			return;
		names_extend(pool, &exported, library->elf.exports);
		FOR_EACH(import, library->elf.imports)
			if (!import->weak && (text_starts(import->name, "_ZN4sycl") ||
					      text_starts(import->name, "_ZNK4sycl")))
				names_add(pool, &wanted, import->name);
	}

	struct names absent = names_without(pool, wanted, exported);

	if (absent.count)
		exam_fail(
			exam,
			"load the oneAPI that it was built with or a later one, or build it again "
			"with this one",
			"%s was built with a newer oneAPI: %s lacks %s", program->path,
			program->libsycl->path, absent.items[0]);
}

void check_program_libsycl(const struct exam *exam)
{
	const struct program *program = exam->survey->request.program;
	const struct library *libsycl = program->libsycl;

	if (!libsycl)
		explain_no_libsycl(exam, program);
	else if (version_compare(strrchr(libsycl->name, '.') + 1, LIBSYCL_FIRST_NUMBER) < 0)
		exam_fail(exam, "build it again with oneAPI 2025.0 or later",
			  "%s needs %s, which is older than oneAPI 2025.0 and loads no adapter",
			  libsycl->needed_by, libsycl->name);
	else if (!libsycl->path)
		exam_fail(exam, provide_libsycl(exam, libsycl->name),
			  "%s needs %s, which is not found", libsycl->needed_by, libsycl->name);
	else
		check_sycl_functions(exam, program);
}

void check_program_runtime(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	const char *path = exam->survey->request.program->path;
	struct names directories = { 0 };

	if (!exam->survey->request.live || !runtime->program || runtime->may_load)
		return;
	names_extend(pool, &directories, runtime->libsycl.rpath);
	names_add_once(pool, &directories, runtime->oneapi.library_directory);
	names_extend(pool, &directories, exam->shell->library_path);
	exam_note(exam,
		  text_format(pool, "%s doctor %s # if you trust those libraries", program_name,
			      advice_command(pool, "--oneapi-root %s --library-path %s %s",
					     runtime->oneapi.prefix,
					     names_join(pool, directories, ":"), path, NULL)),
		  "the search path in %s leads to other libraries than this shell's, so its "
		  "runtime was read but not loaded",
		  path);
}
