/* The libraries that the loader and the adapter depend on. */
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/host/system.h"
#include "node/doctor/checks/check.h"

enum {
	SYMBOLS_SHOWN = 8
};

static bool is_of_driver(const struct exam *exam, const struct library *library)
{
	return backend_is_driver_library(exam->backend, library->name);
}

static bool is_of_runtime(const struct library *library)
{
	return text_matches(library->name, "^lib(ur_loader|umf|hwloc|imf|svml|irng|intlc)\\.");
}

static bool is_in_oneapi(const struct exam *exam, const char *path)
{
	const char *real = sysroot_real(exam->pool, exam->root, path);

	return real && sysroot_inside(exam->runtime->oneapi.root, real);
}

/* The release with this UMF: the runtime's own, else the adapter's, else the newest. */
static const struct release *release_with_umf(const struct exam *exam, const char *soname)
{
	const struct release *newest = NULL, *of_adapter = NULL;

	FOR_EACH(release, exam->survey->request.manifest->releases) {
		if (!release->umf_version || !text_equal(release->umf_soname, soname))
			continue;
		if (text_equal(release->version, exam->runtime->oneapi.version))
			return release;
		if (text_equal(release->version, exam->runtime->origin.release))
			of_adapter = release;
		newest = release;
	}
	return of_adapter ?: newest;
}

static const char *install_umf(const struct exam *exam, const char *soname)
{
	const struct release *release = release_with_umf(exam, soname);
	struct names packages = { 0 };

	if (!release)
		return text_format(exam->pool, "install the UMF that has %s", soname);
	/* Intel's packages fill /opt/intel/oneapi, which a conda environment does not look at. */
	if (exam->runtime->oneapi.layout == ONEAPI_FLAT)
		return text_format(exam->pool, "install umf %s in %s, with conda or pip",
				   release->umf_version, exam->runtime->oneapi.prefix);
	names_add(exam->pool, &packages,
		  text_format(exam->pool, "intel-oneapi-umf-%s", release->umf_version));
	return system_install_command(exam->pool, system_family(exam->root), packages);
}

static const char *restore_library(const struct exam *exam, const struct library *library)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	struct names all = oneapi_library_path(pool, exam->root, &runtime->oneapi);

	FOR_EACH(directory, all) {
		const char *file = path_join(pool, *directory, library->name);

		if (!sysroot_is_file(exam->root, file))
			continue;
		if (access(sysroot_outside(pool, exam->root, file) ?: "", R_OK) < 0)
			return advice_command(pool, "chmod a+r %s", file, NULL);
		if (!names_has(runtime->linker.library_path, *directory))
			return advice_append_directories(
				pool, exam->shell,
				names_without(pool, all, runtime->linker.library_path));
	}
	if (oneapi_is_from_pip(pool, exam->root, &runtime->oneapi) && is_of_runtime(library))
		return remedy_reinstall_runtime(exam);
	if (text_starts(library->name, "libumf."))
		return install_umf(exam, library->name);
	if (text_starts(library->name, "libhwloc.") && runtime->oneapi.layout != ONEAPI_FLAT)
		return "install intel-oneapi-tcm-X.Y, and put tcm/X.Y/lib on LD_LIBRARY_PATH";
	if (is_of_runtime(library) && !text_starts(library->name, "libhwloc."))
		return remedy_reinstall_runtime(exam);
	if (text_equal(library->needed_by, runtime->adapter.path))
		return remedy_rebuild(exam);
	return text_format(pool, "install %s, or put its directory on LD_LIBRARY_PATH",
			   library->name);
}

/* The libraries that may be at fault. Those that only a misfit adapter brings in are not. */
static struct chain needed_libraries(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	struct chain needed = runtime->chain;

	/* A child has loaded the runtime's, but a PROGRAM's own are only ever read. */
	if (runtime == exam->survey->subject && survey_saw_it_work(exam->survey))
		return runtime->program ? runtime->program->chain : (struct chain){ 0 };
	if (!runtime_has_misfit(runtime))
		return needed;
	FOR_EACH(library, runtime->chain)
		if (text_equal(library->path, runtime->adapter.path))
			needed.count = (size_t)(library - runtime->chain.items);
	return needed;
}

void check_library_missing(const struct exam *exam)
{
	const struct chain needed = needed_libraries(exam);

	FOR_EACH(library, needed) {
		if (library->damage && (text_equal(library->path, exam->runtime->adapter.path) ||
					text_equal(library->path, exam->runtime->libsycl.path)))
			continue;
		if (!library->path && !is_of_driver(exam, library))
			exam_fail(exam, restore_library(exam, library),
				  "%s needs %s, which is not found", library->needed_by,
				  library->name);
		else if (library->damage)
			exam_fail(exam,
				  is_of_runtime(library) &&
						  oneapi_is_from_pip(exam->pool, exam->root,
								     &exam->runtime->oneapi)
					  ? remedy_reinstall_runtime(exam)
					  : "reinstall the package that it came with",
				  "%s cannot be loaded: %s", library->name, library->damage);
	}
}

/* For a copy of a library that is too old for the file at the path `user`. */
static const char *remedy_wrong_copy(const struct exam *exam, const struct library *loaded,
				     const char *user)
{
	const struct names preloads = exam->survey->environment.preloads;
	const char *drop = advice_drop_if_harmless(exam->pool, exam->shell, &exam->runtime->chain,
						   loaded->path);

	if (!loaded->needed_by &&
	    (names_has(preloads, loaded->path) || names_has(preloads, loaded->name)))
		return "unset LD_PRELOAD";
	if (drop && !is_in_oneapi(exam, loaded->path))
		return drop;
	if (text_equal(user, exam->runtime->adapter.path))
		return remedy_rebuild(exam);
	return text_format(exam->pool, "put the directory of a newer %s first on LD_LIBRARY_PATH",
			   loaded->name);
}

void check_library_version(const struct exam *exam)
{
	const struct chain needed = needed_libraries(exam);
	struct names named = { 0 };

	FOR_EACH(user, needed)
		FOR_EACH(need, user->elf.version_needs) {
			const struct library *loaded = chain_find(&needed, need->library);

			/* Of a library with no versions at all, the linker only warns. */
			if (!loaded || !loaded->elf.versions.count ||
			    names_has(loaded->elf.versions, need->version) ||
			    names_has(named, loaded->path))
				continue;
			names_add(exam->pool, &named, loaded->path);
			exam_fail(exam, remedy_wrong_copy(exam, loaded, user->path),
				  "%s needs %s, but the %s that is loaded, %s, is too old for that",
				  user->path, need->version, need->library, loaded->path);
		}
}

/* The adapter's imports, of the driver or of the rest, that no library has. NULL for none. */
static const char *unresolved(const struct exam *exam, bool of_driver)
{
	struct pool *pool = exam->pool;
	struct names wanted = { 0 }, exported = { 0 };

	FOR_EACH(library, exam->runtime->chain) {
		if ((!library->path || library->damage) && is_of_driver(exam, library) == of_driver)
			return NULL;
		names_extend(pool, &exported, library->elf.exports);
	}
	FOR_EACH(import, exam->runtime->adapter.elf.imports)
		if (!import->weak)
			names_add(pool, &wanted, import->name);

	struct names absent = names_without(pool, wanted, exported), shown = { 0 };

	FOR_EACH(name, absent)
		if (text_matches(*name, exam->backend->driver_symbols) == of_driver &&
		    shown.count <= SYMBOLS_SHOWN)
			names_add(pool, &shown, shown.count < SYMBOLS_SHOWN ? *name : "and more");
	return shown.count ? names_join(pool, shown, ", ") : NULL;
}

void check_library_symbols(const struct exam *exam)
{
	const char *symbols = findings_failed(*exam->findings) ? NULL : unresolved(exam, false);
	const struct library *umf = runtime_umf(exam->runtime);

	if (symbols && umf && strstr(symbols, "umf"))
		exam_fail(exam, remedy_wrong_copy(exam, umf, exam->runtime->adapter.path),
			  "%s was built against another UMF than %s, which lacks %s",
			  exam->runtime->adapter.path, umf->path, symbols);
	else if (symbols)
		exam_fail(exam, remedy_rebuild(exam), "%s needs %s, which no library has",
			  exam->runtime->adapter.path, symbols);
}

void check_driver_symbols(const struct exam *exam)
{
	const struct backend_driver *kind = driver_of(exam->backend);
	const struct driver_facts *driver = &exam->survey->driver;
	const char *symbols = unresolved(exam, true),
		   *minimum = exam->runtime->origin.minimum_driver;

	if (symbols)
		exam_fail(exam,
			  text_format(exam->pool, "%s%s%s, or %s", kind->advice.update,
				      minimum ? " to at least " : "", minimum ?: "", kind->advice.build_older),
			  "%s (%s) is older than the adapter: it lacks %s", kind->title,
			  driver->version ?: driver->library ?: driver->soname, symbols);
}

void check_umf_provider(const struct exam *exam)
{
	const struct library *umf = runtime_umf(exam->runtime);
	const char *opens = driver_of(exam->backend)->umf_opens;

	/* The provider has to name the driver's library. */
	if (!umf || !opens || library_holds(exam->root, umf, text_bytes(opens)))
		return;

	const char *drop = is_in_oneapi(exam, umf->path)
				   ? NULL
				   : advice_drop_if_harmless(exam->pool, exam->shell,
							     &exam->runtime->chain, umf->path);

	exam_fail(exam, drop ?: install_umf(exam, runtime_umf_name(exam->runtime)),
		  "%s was built without its %s provider, so the adapter gets no GPU memory",
		  umf->path, exam->backend->title);
}
