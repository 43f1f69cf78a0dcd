#include "node/doctor/checks/check.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "lib/model/package_version.h"

/* Why nobody can build an adapter for the runtime's release, or NULL. */
static const char *why_unavailable(const struct survey *survey, const struct runtime *runtime)
{
	const struct release *release = runtime_release(runtime, survey->request.manifest);

	return release ? release->unavailable : NULL;
}

const char *remedy_package_name(struct pool *pool, const struct survey *survey,
				const struct runtime *runtime)
{
	const struct release release = { .version = runtime->oneapi.version };

	if (!release.version || why_unavailable(survey, runtime))
		return NULL;
	if (oneapi_is_from_pip(pool, survey->request.system_root, &runtime->oneapi))
		return origin_wheel_name(pool, survey);
	/* A site may rename its packages. An installed one for another release shows the name. */
	FOR_EACH(package, survey->packages)
		if (text_ends(package->name, package->release))
			return text_format(pool, "%.*s%s",
					   (int)(strlen(package->name) - strlen(package->release)),
					   package->name, release.version);
	return item_package_name(pool, &survey->request.manifest->package,
				 (struct item){ .backend = survey->backend, .release = &release });
}

const struct adapter_package *remedy_package(const struct exam *exam, const struct runtime *runtime)
{
	FOR_EACH(package, exam->survey->packages)
		if (package->command && text_equal(package->release, runtime->oneapi.version))
			return package;
	return NULL;
}

/* Builds for this very runtime, and places the adapter there. */
static const char *install_command(const struct exam *exam, const struct runtime *runtime,
				   bool force)
{
	return advice_command(exam->pool,
			      force ? "urpack install --backend %s --force --oneapi-root %s"
				    : "urpack install --backend %s --oneapi-root %s",
			      exam->backend->name, runtime->oneapi.prefix, NULL);
}

static const char *sync_command(const struct exam *exam, const char *command,
				const struct runtime *runtime, bool force)
{
	return advice_command(
		exam->pool, force ? "%s sync --force --oneapi-root %s" : "%s sync --oneapi-root %s",
		command, runtime->oneapi.root, NULL);
}

/* For a release that has no package and can have none. */
static const char *remedy_without_package(const struct exam *exam, const struct runtime *runtime)
{
	const char *instead =
		why_unavailable(exam->survey, runtime)
			?: "build the adapter from the source of this runtime; see 'urpack list'";

	if (!runtime->adapter.path)
		return instead;
	return text_format(exam->pool, "run '%s'; %s",
			   advice_command(exam->pool, "rm %s", runtime->adapter.path, NULL),
			   instead);
}

const char *remedy_pip_install(const struct exam *exam, const char *prefix)
{
	struct pool *pool = exam->pool;
	const char *pip = path_join(pool, prefix, "bin/pip");
	const char *settings =
		sysroot_text(pool, exam->root, path_join(pool, prefix, "pyvenv.cfg"));

	if (settings && sysroot_is_file(exam->root, pip))
		return advice_command(pool, "%s install", pip, NULL);
	if (settings)
		return advice_command(pool,
				      text_matches(settings, "(^|\n)uv *=")
					      ? "uv pip install --python %s"
					      : "pip --python %s install",
				      prefix, NULL);
	if (text_ends(prefix, "/.local") ||
	    text_equal(prefix, survey_variable(exam->survey, "PYTHONUSERBASE")))
		return "pip install --user";
	if (sysroot_is_file(exam->root, pip))
		return advice_command(pool, "%s install", pip, NULL);
	return advice_command(pool, "pip install --prefix %s", prefix, NULL);
}

/*
 * The wheel is not on PyPI, where anybody could take its name, so the site is the only index. The
 * command names the release, or pip would upgrade the runtime to the newest that the site serves.
 */
static const char *place_with_pip(const struct exam *exam, const struct runtime *runtime,
				  bool force)
{
	struct pool *pool = exam->pool;
	bool is_wheel = runtime->origin.kind == ORIGIN_WHEEL && !runtime_has_misfit(runtime);
	/* A wheel may lie in a venv that uses the runtime of its base environment. */
	const char *prefix = is_wheel ? path_parent(pool, path_parent(pool, runtime->adapter.path))
				      : runtime->oneapi.prefix;
	bool has_wheel = origin_wheel(pool, exam->survey, prefix);
	const char *wheel = text_format(
		pool, "'%s%s --index-url SITE/simple/ \"%s==%s.*\"'",
		remedy_pip_install(exam, prefix), has_wheel ? " --force-reinstall --no-deps" : "",
		origin_wheel_name(pool, exam->survey), runtime->oneapi.version);

	if (has_wheel)
		return text_format(pool,
				   "run %s, where SITE is the address of your urpack repository; "
				   "or give pip the wheel's file",
				   wheel);
	/* An adapter that the installer placed is replaced without --force. */
	force &= runtime->origin.kind != ORIGIN_INSTALLER || runtime->origin.altered;
	return text_format(
		pool, "run '%s'; or, if SITE is the address of a urpack repository with wheels, %s",
		install_command(exam, runtime, force), wheel);
}

/* The env.sh of the running program's prefix, if that was installed for this release; or NULL. */
static const char *source_own_prefix(const struct exam *exam, const struct runtime *runtime)
{
	const char *prefix = exam->survey->own_prefix.path, *release = runtime->oneapi.version;

	if (!prefix || !exam->survey->own_prefix.oneapi_root || !release ||
	    !text_equal(origin_release_in(exam->pool, exam->backend, prefix), release))
		return NULL;
	return advice_command(exam->pool, ". %s", path_join(exam->pool, prefix, "env.sh"), NULL);
}

static const char *place(const struct exam *exam, const struct runtime *runtime, bool force)
{
	const struct adapter_package *package = remedy_package(exam, runtime);
	const char *name = remedy_package_name(exam->pool, exam->survey, runtime);

	if (name && oneapi_is_from_pip(exam->pool, exam->root, &runtime->oneapi))
		return place_with_pip(exam, runtime, force);
	if (package)
		return sync_command(exam, package->command, runtime, force);
	if (!name)
		return remedy_without_package(exam, runtime);
	return text_format(
		exam->pool,
		"install the package %s and run '%s'; with no such package, run '%s', or, if you "
		"may not write there, 'urpack install --backend %s --prefix DIR'",
		name, sync_command(exam, name, runtime, force),
		install_command(exam, runtime, force), exam->backend->name);
}

const char *remedy_install(const struct exam *exam, const struct runtime *runtime)
{
	return source_own_prefix(exam, runtime) ?: place(exam, runtime, false);
}

const char *remedy_reinstall_runtime(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct oneapi *oneapi = &exam->runtime->oneapi;

	if (oneapi->layout != ONEAPI_FLAT)
		return text_format(
			pool, "reinstall the package intel-oneapi-compiler-dpcpp-cpp-runtime-%s",
			oneapi->version ?: "YYYY.N");
	if (!oneapi_is_from_pip(pool, exam->root, oneapi))
		return text_format(pool, "reinstall the runtime with the tool that made %s",
				   oneapi->prefix);

	const char *wheel = oneapi_wheel(pool, exam->root, oneapi, "intel_sycl_rt");
	const char *version = text_capture(pool, wheel ?: "", "-([0-9.]+)\\.dist-info$");

	if (!version && oneapi->version)
		version = text_format(pool, "%s.*", oneapi->version);
	/* With its dependencies, which hold the loader, UMF and hwloc. */
	return text_format(
		pool, "%s --force-reinstall %s", remedy_pip_install(exam, oneapi->prefix),
		version ? shell_word(pool, text_format(pool, "intel-sycl-rt==%s", version))
			: "intel-sycl-rt");
}

const char *remedy_load_runtime(const struct exam *exam, const struct runtime *runtime)
{
	struct pool *pool = exam->pool;
	const struct oneapi *oneapi = &runtime->oneapi;
	const char *setvars = path_join(pool, oneapi->root, "setvars.sh");
	const char *latest =
		sysroot_real(pool, exam->root, path_join(pool, oneapi->root, LAYOUT_LATEST));
	const char *own = source_own_prefix(exam, runtime);
	struct names path = { 0 };
	struct environment without =
		environment_without_runtime(pool, &exam->survey->environment, NULL);

	/* Neither script replaces a loaded oneAPI, and setvars.sh takes the latest release. */
	if (without.linker.library_path.count == exam->shell->library_path.count) {
		if (own)
			return own;
		if (runtime->origin.kind != ORIGIN_PREFIX && text_equal(latest, oneapi->prefix) &&
		    sysroot_is_file(exam->root, setvars))
			return advice_command(pool, ". %s", setvars, NULL);
	}
	if (runtime->origin.kind == ORIGIN_PREFIX)
		names_add(pool, &path, path_parent(pool, runtime->adapter.path));
	names_extend(pool, &path, oneapi_library_path(pool, exam->root, oneapi));
	return advice_prepend_directories(pool, exam->shell, path);
}

/* The package for the runtime's release, if the faulty adapter is that package's own file. */
static const char *package_at_fault(const struct exam *exam)
{
	const struct origin *origin = &exam->runtime->origin;
	const struct adapter_package *package = remedy_package(exam, exam->runtime);

	if (!text_equal(origin->release, exam->runtime->oneapi.version))
		return NULL;
	if (origin->kind == ORIGIN_OWNED && !origin->altered)
		return origin->package;
	return package && origin->is_packages_copy ? package->name : NULL;
}

static const char *replace_in_place(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const struct origin *origin = &runtime->origin;
	const char *at_fault = package_at_fault(exam);

	/* Placing the same file again would change nothing. */
	if (at_fault && !origin->altered)
		return text_format(
			exam->pool,
			"upgrade the package %s, which holds this same file, to one that "
			"was built for this runtime; or run '%s'",
			at_fault, install_command(exam, runtime, true));
	if (origin->kind == ORIGIN_OWNED && text_equal(origin->release, runtime->oneapi.version))
		return text_format(exam->pool, "reinstall the package %s", origin->package);
	return place(exam, runtime, true);
}

/* The prefix of ours that holds the adapter, if that was installed for this release; or NULL. */
static const char *prefix_of_adapter(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	const char *prefix = path_parent(pool, path_parent(pool, runtime->adapter.path));
	const char *release = exam->root ? NULL : origin_release_in(pool, exam->backend, prefix);

	return release && text_equal(release, runtime->oneapi.version) ? prefix : NULL;
}

/* A file that is no longer the one that was installed is replaced only with --force. */
static const char *reinstall_prefix(const struct exam *exam, const char *prefix)
{
	const char *install =
		install_command(exam, exam->runtime, exam->runtime->origin.kind != ORIGIN_PREFIX);

	return text_format(exam->pool, "run '%s %s', or the newest installer with the same options",
			   install, advice_command(exam->pool, "--prefix %s", prefix, NULL));
}

const char *remedy_upgrade(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const struct origin *origin = &runtime->origin;
	const struct adapter_package *package = remedy_package(exam, runtime);
	const char *prefix = prefix_of_adapter(exam);
	bool has_newer = package && package->version && !origin->is_packages_copy &&
			 package_version_compare(package->version, origin->version ?: "0") > 0;

	if (prefix)
		return reinstall_prefix(exam, prefix);
	if (origin->kind == ORIGIN_WHEEL)
		return place_with_pip(exam, runtime, false);
	if (has_newer)
		return sync_command(exam, package->command, runtime, origin->kind != ORIGIN_HOOK);
	if (origin->kind == ORIGIN_HOOK || origin->kind == ORIGIN_OWNED)
		return text_format(exam->pool,
				   "upgrade the package %s to one that urpack " URPACK_VERSION
				   " or later built with all its mends",
				   origin->package);
	return text_format(exam->pool, "run '%s', or the newest installer with the same options",
			   install_command(exam, runtime, origin->kind == ORIGIN_FOREIGN));
}

static bool lies_beside_loader(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const char *directory = path_parent(pool, exam->runtime->adapter.path);
	const char *loader = exam->runtime->loader.path;

	return text_equal(
		sysroot_real(pool, exam->root, path_join(pool, directory, path_name(loader))),
		sysroot_real(pool, exam->root, loader));
}

/* An adapter beside the loader is replaced. For any other, the environment is corrected. */
const char *remedy_replace(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;
	const struct environment *environment = &exam->survey->environment;

	if (!runtime->adapter.path || lies_beside_loader(exam))
		return replace_in_place(exam);

	const char *drop = advice_drop_directory(exam->pool, exam->shell, runtime->adapter.path);
	const char *prefix = prefix_of_adapter(exam);

	/* Taking the only adapter off the library path would give no GPU. */
	if (prefix)
		return reinstall_prefix(exam, prefix);
	if (runtime->origin.kind == ORIGIN_WHEEL && runtime->origin.altered)
		return place_with_pip(exam, runtime, true);
	if (environment->force_load)
		return "unset UR_ADAPTERS_FORCE_LOAD";
	if (environment->search_path && drop)
		return text_format(exam->pool, "unset UR_ADAPTERS_SEARCH_PATH; %s", drop);
	if (environment->search_path)
		return "unset UR_ADAPTERS_SEARCH_PATH";
	return drop ?: place(exam, runtime, true);
}

const char *remedy_rebuild(const struct exam *exam)
{
	const char *version = exam->runtime->oneapi.version;

	return text_format(
		exam->pool,
		"install an adapter from 'urpack build --backend %s%s%s --toolchain conda'",
		exam->backend->name, version ? " --oneapi " : "", version ?: "");
}

/* Whether programs load anything but the driver from the directory of this file. */
static bool shares_its_directory(const struct exam *exam, const char *file)
{
	struct pool *pool = exam->pool;
	const char *directory = path_real(pool, path_parent(pool, file));

	FOR_EACH(library, exam->runtime->chain) {
		if (!library->path || backend_is_driver_library(exam->backend, library->name))
			continue;
		if (text_equal(path_real(pool, path_parent(pool, library->path)), directory))
			return true;
	}
	return false;
}

/* There are three ways to put the working library first. This takes the least intrusive. */
const char *remedy_prefer_driver(const struct exam *exam, const char *working)
{
	struct pool *pool = exam->pool;
	const struct driver_facts *driver = &exam->survey->driver;
	const char *drop =
		advice_drop_if_harmless(pool, exam->shell, &exam->runtime->chain, driver->library);
	struct names on_path = linker_find_all(pool, &exam->runtime->linker, NULL, driver->soname);

	if (drop && on_path.count > 1 && text_equal(on_path.items[1], working))
		return drop;

	/* An RPATH comes before the library path, and only what is preloaded comes before that. */
	bool by_rpath =
		!on_path.count || names_has(exam->runtime->adapter.rpath,
					    path_real(pool, path_parent(pool, driver->library)));
	const char *directory = path_parent(pool, working);
	bool of_system = path_is_file(path_join(pool, directory, "libc.so.6"));

	if (!by_rpath && !of_system && !shares_its_directory(exam, working))
		return advice_prepend_directories(pool, exam->shell,
						  (struct names){ &directory, 1 });
	return advice_command(pool, "export LD_PRELOAD=%s\"${LD_PRELOAD:+:$LD_PRELOAD}\"", working,
			      NULL);
}
