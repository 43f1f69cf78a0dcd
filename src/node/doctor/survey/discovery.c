#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/survey/survey.h"

static void find_own_prefix(struct pool *pool, struct survey *survey)
{
	const char *prefix = survey->request.system_root ? NULL : oneapi_program_prefix(pool);

	if (!prefix)
		return;
	survey->own_prefix.oneapi_root = oneapi_place_of_program(pool);
	if (path_is_file(path_join(pool, prefix, "env.sh")))
		survey->own_prefix.path = prefix;
}

/* The libsycl on the library path; else a loader that has no libsycl; else NULL. */
static const char *on_library_path(struct pool *pool, const struct linker *linker)
{
	FOR_EACH(directory, linker->library_path) {
		const char *libsycl = layout_libsycl(pool, linker->root, *directory);

		if (libsycl)
			return libsycl;
	}
	FOR_EACH(file, linker->cache)
		if (text_starts(path_name(*file), LIBSYCL_STEM) &&
		    layout_libsycl(pool, linker->root, path_parent(pool, *file)))
			return layout_libsycl(pool, linker->root, path_parent(pool, *file));
	return linker_find(pool, linker, NULL, LOADER_NAME);
}

static struct names usual_places(struct pool *pool, const struct survey *survey)
{
	const char *root = survey->request.system_root;
	const char *entry = on_library_path(pool, &survey->environment.linker);
	const char *of_entry = entry ? oneapi_place_of_file(pool, root, entry) : NULL;
	struct names usual =
		oneapi_places(pool, root, survey->request.manifest->package.oneapi_roots);
	struct names places = { 0 };

	if (of_entry)
		names_add(pool, &places, of_entry);
	if (survey->own_prefix.oneapi_root)
		names_add_once(pool, &places, survey->own_prefix.oneapi_root);
	FOR_EACH(place, usual)
		names_add_once(pool, &places, *place);
	return places;
}

/* The search leaves out a runtime that lost a part, but programs would still try to load it. */
static bool is_broken_runtime(struct pool *pool, const char *root, const struct oneapi *libdir,
			      bool named)
{
	bool has_loader = sysroot_is_file(root, libdir->loader);

	if (libdir->libsycl)
		return !has_loader;
	/* A lone loader is part of a runtime where pip says that libsycl is installed. */
	return has_loader && !named && libdir->layout == ONEAPI_FLAT &&
	       oneapi_wheel(pool, root, libdir, "intel_sycl_rt");
}

struct oneapis discovery_search(struct pool *pool, struct survey *survey)
{
	const char *root = survey->request.system_root, *named = survey->request.oneapi_root;

	find_own_prefix(pool, survey);
	if (named)
		names_add(pool, &survey->searched, named);
	else
		survey->searched = usual_places(pool, survey);

	struct oneapis found = named ? oneapi_search_named(pool, root, named)
				     : oneapi_search(pool, root, survey->searched);
	struct oneapis libdirs = oneapi_libdirs(pool, root, survey->searched);

	FOR_EACH(libdir, libdirs)
		if (is_broken_runtime(pool, root, libdir, named))
			LIST_ADD(pool, found, *libdir);
	return found;
}

static bool is_same_file(struct pool *pool, const char *root, const char *one, const char *other)
{
	const char *real = one && other ? sysroot_real(pool, root, one) : NULL;

	return real && text_equal(real, sysroot_real(pool, root, other));
}

static bool holds(struct pool *pool, const char *root, const struct oneapi *oneapi,
		  const char *file)
{
	const char *real = file ? sysroot_real(pool, root, file) : NULL;

	return real && is_same_file(pool, root, path_parent(pool, real), oneapi->library_directory);
}

static bool is_of_own_prefix(struct pool *pool, const struct survey *survey,
			     const struct oneapi *oneapi)
{
	if (!survey->own_prefix.oneapi_root)
		return false;

	struct oneapis own = oneapi_find(pool, survey->own_prefix.oneapi_root);

	FOR_EACH(each, own)
		if (is_same_file(pool, NULL, each->library_directory, oneapi->library_directory))
			return true;
	return false;
}

/* Records what in the environment selects this runtime. It is examined later. */
static struct runtime select_runtime(struct pool *pool, const struct survey *survey,
				     const struct oneapi *oneapi)
{
	const char *root = survey->request.system_root;
	const char *entry = on_library_path(pool, &survey->environment.linker);
	const struct oneapi *active = root ? NULL : oneapi_active(pool);
	struct runtime runtime = { .backend = survey->backend,
				   .oneapi = *oneapi,
				   .on_library_path = holds(pool, root, oneapi, entry),
				   .may_load = survey->request.live };

	runtime.entry = runtime.on_library_path ? entry : oneapi->libsycl ?: oneapi->loader;
	if (is_same_file(pool, root, survey_variable(survey, "VIRTUAL_ENV"), oneapi->prefix))
		runtime.selected_by = SELECTED_BY_VENV;
	else if (runtime.on_library_path)
		runtime.selected_by = SELECTED_BY_LIBRARY_PATH;
	else if (active && holds(pool, root, oneapi, active->loader))
		runtime.selected_by = SELECTED_BY_VARIABLE;
	else if (is_of_own_prefix(pool, survey, oneapi))
		runtime.selected_by = SELECTED_BY_OWN_PREFIX;
	return runtime;
}

/* The library path as it is after setvars.sh, and after the env.sh of our own prefix. */
static struct names path_once_loaded(struct pool *pool, const struct survey *survey,
				     const struct oneapi *oneapi)
{
	const char *prefix = survey->own_prefix.path;
	struct names path = { 0 };

	if (prefix && oneapi->version &&
	    text_equal(origin_release_in(pool, survey->backend, prefix), oneapi->version))
		names_add(pool, &path, path_join(pool, prefix, "lib"));
	names_extend(pool, &path, oneapi_library_path(pool, survey->request.system_root, oneapi));
	return path;
}

/* `others` is the environment without the runtime that it leads to. */
static void examine(struct pool *pool, const struct survey *survey,
		    const struct environment *others, struct runtime *runtime)
{
	bool in_use = runtime->selected_by >= SELECTED_BY_LIBRARY_PATH;
	const struct environment *environment = in_use ? &survey->environment : others;
	struct names path =
		in_use ? (struct names){ 0 } : path_once_loaded(pool, survey, &runtime->oneapi);

	names_extend(pool, &path, environment->linker.library_path);
	/* This stands in for the DT_RPATH by which a Python extension finds the venv's libraries.
	 */
	if (runtime->selected_by == SELECTED_BY_VENV && !runtime->on_library_path)
		names_add(pool, &path, runtime->oneapi.library_directory);
	runtime->linker = environment->linker;
	runtime->linker.library_path = path;
	runtime_examine(pool, survey, environment, runtime);
}

static bool loads_the_same(struct pool *pool, const struct runtime *one,
			   const struct runtime *other)
{
	FOR_EACH(library, one->chain) {
		const struct library *same = chain_find(&other->chain, library->name);

		if (!same)
			return false;
		if (!text_equal(library->path, same->path) &&
		    !is_same_file(pool, NULL, library->path, same->path))
			return false;
	}
	return true;
}

/*
 * A program's search path could lead to any code. So a child process loads the program's runtime
 * only if doctor finds the same files without that search path.
 */
static bool make_loadable(struct pool *pool, const struct survey *survey,
			  const struct runtime *runtime, struct runtime *loadable)
{
	struct names path = { 0 };

	*loadable = (struct runtime){ .backend = runtime->backend,
				      .oneapi = runtime->oneapi,
				      .linker = survey->environment.linker };
	names_extend(pool, &path, loadable->linker.library_path);
	names_extend(pool, &path, oneapi_library_path(pool, NULL, &runtime->oneapi));
	loadable->linker.library_path = path;
	loadable->entry =
		path_join(pool, runtime->oneapi.library_directory, path_name(runtime->entry));
	runtime_examine(pool, survey, &survey->environment, loadable);
	return loads_the_same(pool, loadable, runtime);
}

/* For a libsycl that lies in no known runtime, as where a program brings its own. */
static struct oneapi oneapi_around(struct pool *pool, const char *root, const char *libsycl)
{
	const char *libdir = path_parent(pool, sysroot_real(pool, root, libsycl));
	struct oneapis found =
		oneapi_search_named(pool, root, oneapi_place_of_file(pool, root, libsycl));

	FOR_EACH(oneapi, found)
		if (holds(pool, root, oneapi, libsycl))
			return *oneapi;
	return (struct oneapi){ .layout = ONEAPI_FLAT,
				.root = libdir,
				.prefix = libdir,
				.library_directory = libdir,
				.libsycl = libsycl,
				.loader = libsycl };
}

static void examine_for_program(struct pool *pool, struct survey *survey, const char *libsycl)
{
	const char *root = survey->request.system_root;
	struct runtime *runtime = NULL, loadable;

	FOR_EACH(known, survey->runtimes)
		if (holds(pool, root, &known->oneapi, libsycl))
			runtime = known;

	bool is_known = runtime;

	if (!is_known)
		runtime = LIST_ADD(pool, survey->runtimes,
				   { .oneapi = oneapi_around(pool, root, libsycl) });
	*runtime = (struct runtime){ .backend = survey->backend,
				     .oneapi = runtime->oneapi,
				     .selected_by = SELECTED_BY_PROGRAM,
				     .on_library_path = runtime->on_library_path,
				     .entry = libsycl,
				     .program = survey->request.program,
				     .linker = survey->environment.linker };
	runtime_examine(pool, survey, &survey->environment, runtime);
	if (!is_known || !survey->request.live || !make_loadable(pool, survey, runtime, &loadable))
		return;
	runtime->may_load = true;
	survey->loadable = pool_copy(pool, &loadable, sizeof(loadable));
}

/* Among runtimes that are selected alike, the one most likely to work is examined. */
static int readiness(const struct runtime *runtime)
{
	if (!runtime->adapter.path)
		return 0;
	return runtime->adapter.damage || runtime_has_misfit(runtime) ? 1 : 2;
}

static bool is_better(const struct runtime *one, const struct runtime *other)
{
	if (one->selected_by != other->selected_by)
		return one->selected_by > other->selected_by;
	if (readiness(one) != readiness(other))
		return readiness(one) > readiness(other);
	return version_compare(one->oneapi.version ?: "0", other->oneapi.version ?: "0") > 0;
}

void discovery_examine(struct pool *pool, struct survey *survey, struct oneapis found)
{
	const struct program *program = survey->request.program;
	const struct runtime blank = { .backend = survey->backend,
				       .linker = survey->environment.linker };
	bool any_in_use = false;

	FOR_EACH(oneapi, found)
		any_in_use |= LIST_ADD(pool, survey->runtimes, select_runtime(pool, survey, oneapi))
				      ->selected_by >= SELECTED_BY_LIBRARY_PATH;

	/* The environment's adapters belong to the runtime in use, if that is among those found. */
	struct environment others = environment_without_runtime(
		pool, &survey->environment,
		any_in_use ? backend_soname(pool, survey->backend) : NULL);

	FOR_EACH(runtime, survey->runtimes)
		examine(pool, survey, &others, runtime);
	if (program && program->libsycl && program->libsycl->path)
		examine_for_program(pool, survey, program->libsycl->path);
	FOR_EACH(runtime, survey->runtimes)
		if (!survey->subject || is_better(runtime, survey->subject))
			survey->subject = runtime;
	if (!survey->subject)
		survey->subject = pool_copy(pool, &blank, sizeof(blank));
	if (!survey->subject->program)
		survey->loadable = survey->subject;
	else if (!survey->loadable)
		survey->loadable = pool_copy(pool, &blank, sizeof(blank));
}
