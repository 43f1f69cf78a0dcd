/* Is there a runtime, and an adapter where its programs look for one? */
#include <sys/stat.h>

#include "lib/base/path.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"
#include "node/doctor/checks/check.h"

/* If the venv has the adapter's wheel already, the runtime must be of that release. */
static const char *install_runtime_wheel(const struct exam *exam, const char *venv)
{
	struct pool *pool = exam->pool;
	const char *wheel = origin_wheel(pool, exam->survey, venv);
	const char *release = text_capture(pool, path_name(wheel ?: "-"), "-([0-9]+\\.[0-9]+)");

	return text_format(pool, "run '%s intel-sycl-rt%s'", remedy_pip_install(exam, venv),
			   release ? text_format(pool, "~=%s.0", release) : "");
}

void check_oneapi_missing(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const char *venv = survey_variable(exam->survey, "VIRTUAL_ENV");

	if (exam->runtime->title)
		return;

	const char *install =
		venv && *venv
			? install_runtime_wheel(exam, venv)
			: text_format(pool, "install intel-oneapi-compiler-dpcpp-cpp-runtime-%s",
				      exam->survey->request.manifest->default_release->version);

	exam_fail(exam,
		  text_format(pool, "load oneAPI's module or setvars.sh, give --oneapi-root, or %s",
			      install),
		  "no oneAPI runtime of 2025.0 or later (" LIBSYCL_STEM LIBSYCL_FIRST_NUMBER
		  " or higher) is in %s",
		  names_join(pool, exam->survey->searched, ", "));
}

void check_libsycl(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;

	if (!runtime->libsycl.path)
		exam_fail(
			exam, remedy_reinstall_runtime(exam),
			"%s has a Unified Runtime loader but no libsycl, so no SYCL program starts",
			runtime->oneapi.library_directory);
	else if (runtime->libsycl.damage)
		exam_fail(exam, remedy_reinstall_runtime(exam), "no SYCL program starts: %s",
			  runtime->libsycl.damage);
}

static const char *beside_loader(const struct exam *exam, const char *name)
{
	return path_join(exam->pool, exam->runtime->oneapi.library_directory, name);
}

static const char *other_releases(const struct exam *exam)
{
	struct names titles = { 0 };

	FOR_EACH(other, exam->survey->runtimes)
		if (other->adapter.path && !runtime_has_misfit(other))
			names_add_once(exam->pool, &titles, other->title);
	FOR_EACH(package, exam->survey->packages)
		names_add_once(exam->pool, &titles,
			       text_format(exam->pool, "oneAPI %s", package->release));
	return titles.count ? text_format(exam->pool, "; this machine has one for %s",
					  names_join(exam->pool, titles, ", "))
			    : "";
}

/* pip installs into the active environment, even where the runtime is in the one below it. */
static const char *adapter_of_python_environment(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const char *home = survey_variable(exam->survey, "HOME");
	const char *prefixes[] = {
		survey_variable(exam->survey, "VIRTUAL_ENV"),
		survey_variable(exam->survey, "CONDA_PREFIX"),
		survey_variable(exam->survey, "PYTHONUSERBASE"),
		home ? path_join(pool, home, ".local") : NULL,
		exam->root ? NULL : oneapi_program_prefix(pool),
	};

	for (size_t i = 0; i < COUNT(prefixes); i++) {
		const char *wheel =
			prefixes[i] ? origin_wheel(pool, exam->survey, prefixes[i]) : NULL;
		const char *release = wheel ? origin_release_in(pool, exam->backend, wheel) : NULL;

		if (!release || !text_equal(release, exam->runtime->oneapi.version))
			continue;

		const char *libdir = path_join(pool, prefixes[i], "lib");

		/* Beside a runtime of its own, it would bring that one's libraries along. */
		if (path_is_file(path_join(pool, libdir, exam->adapter_name)) &&
		    !layout_libsycl(pool, NULL, libdir))
			return path_join(pool, libdir, exam->adapter_name);
	}
	return NULL;
}

/* The adapter needs the runtime's libraries too, which no longer lie beside it. */
static const char *put_on_library_path(const struct exam *exam, const char *adapter)
{
	struct names wanted = oneapi_library_path(exam->pool, NULL, &exam->runtime->oneapi);
	struct names lacking = { 0 };

	names_add(exam->pool, &lacking, path_parent(exam->pool, adapter));
	FOR_EACH(directory, wanted)
		if (!names_has(exam->shell->library_path, *directory))
			names_add(exam->pool, &lacking, *directory);
	return advice_append_directories(exam->pool, exam->shell, lacking);
}

/* An adapter that lies in the runtime under a name that the loader does not open; or NULL. */
static const char *misnamed_adapter(const struct exam *exam)
{
	struct names files =
		sysroot_glob(exam->pool, exam->root, exam->runtime->oneapi.library_directory,
			     text_format(exam->pool, "libur_adapter_%s.*", exam->backend->name));

	FOR_EACH(file, files)
		if (sysroot_is_file(exam->root, *file))
			return *file;
	return NULL;
}

/* One of another release that the library path leads to is no adapter for this runtime. */
static bool finds_an_adapter(const struct exam *exam)
{
	const struct runtime *runtime = exam->runtime;

	if (!runtime->adapter.path)
		return false;
	return !runtime_has_misfit(runtime) || runtime->fit.of_slots ||
	       exam->survey->environment.force_load;
}

void check_adapter_missing(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	const char *directory = runtime->oneapi.library_directory;
	const char *wanted = beside_loader(exam, exam->adapter_name);

	/* Where only the unified layout lacks it, check_unified_layout() reports that. */
	if (finds_an_adapter(exam) || sysroot_is_file(exam->root, wanted))
		return;

	const struct adapter_package *package = remedy_package(exam, runtime);
	const char *misnamed = misnamed_adapter(exam);
	const char *elsewhere = adapter_of_python_environment(exam);
	const char *outside = sysroot_outside(pool, exam->root, directory) ?: "";
	const char *target = path_link_target(pool, path_join(pool, outside, exam->adapter_name));

	if (misnamed)
		exam_fail(exam,
			  advice_command(pool, "ln -sfn %s %s", path_name(misnamed), wanted, NULL),
			  "%s is there, but the loader opens only the name %s", misnamed,
			  exam->adapter_name);
	else if (elsewhere)
		exam_fail(exam, put_on_library_path(exam, elsewhere),
			  "pip installed the adapter as %s, where %s in %s does not look",
			  elsewhere, runtime->title, runtime->oneapi.prefix);
	else if (target)
		exam_fail(exam, remedy_replace(exam), "%s is a link to %s, which is not there",
			  wanted, target);
	else if (package)
		exam_fail(exam, remedy_install(exam, runtime),
			  "the package %s is installed, but has not placed its adapter in %s",
			  package->name, directory);
	else
		exam_fail(exam, remedy_install(exam, runtime),
			  "%s has no %s adapter: %s is not in %s%s", runtime->title,
			  exam->backend->title, exam->adapter_name, directory,
			  other_releases(exam));
}

static bool anyone_may_read(const struct exam *exam, const char *path)
{
	const char *outside = sysroot_outside(exam->pool, exam->root, path);
	struct stat info;

	return outside && stat(outside, &info) == 0 && (info.st_mode & S_IROTH);
}

void check_adapter_permissions(const struct exam *exam)
{
	const char *path = beside_loader(exam, exam->adapter_name);

	if (sysroot_is_file(exam->root, path) && !anyone_may_read(exam, path) &&
	    anyone_may_read(exam, exam->runtime->entry))
		exam_add(exam, exam->runtime->adapter.damage ? SEVERITY_FAILURE : SEVERITY_WARNING,
			 advice_command(exam->pool, "chmod a+r %s", path, NULL),
			 "everyone may read %s but not %s, so other users see no GPU",
			 exam->runtime->title, path);
}

void check_unified_layout(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	const struct oneapi *oneapi = &runtime->oneapi;

	if (oneapi->layout != ONEAPI_VERSIONED)
		return;

	const char *unified =
		path_join(pool, oneapi->root, layout_unified_libdir(pool, oneapi->version));
	const char *link = path_join(pool, unified, exam->adapter_name);
	const char *target =
		path_join(pool, layout_unified_target(pool, oneapi->version), exam->adapter_name);

	if (!layout_libsycl(pool, exam->root, unified) &&
	    !sysroot_is_file(exam->root, path_join(pool, unified, LOADER_NAME)))
		return;
	if (sysroot_is_file(exam->root, link) ||
	    !sysroot_is_file(exam->root, beside_loader(exam, exam->adapter_name)))
		return;

	bool synced = runtime->origin.kind == ORIGIN_HOOK && remedy_package(exam, runtime);

	exam_add(exam, runtime->adapter.path ? SEVERITY_WARNING : SEVERITY_FAILURE,
		 synced ? remedy_install(exam, runtime)
			: advice_command(pool, "ln -sfn %s %s", target, link, NULL),
		 "%s has no link to the adapter: after oneapi-vars.sh, sycl-ls lists the GPU but "
		 "programs do not find it",
		 unified);
}

void check_roots_file(const struct exam *exam)
{
	struct names problems = oneapi_roots_file(exam->pool, exam->root).problems;

	FOR_EACH(problem, problems)
		exam_warn(exam,
			  "make " ONEAPI_ROOTS_FILE " a UTF-8 file with one absolute path a line",
			  "%s", *problem);
}

void check_latest_release(const struct exam *exam)
{
	const struct runtime *subject = exam->runtime;
	const char *link = path_join(exam->pool, subject->oneapi.root, LAYOUT_LATEST);
	const char *latest = sysroot_real(exam->pool, exam->root, link);

	FOR_EACH(other, exam->survey->runtimes) {
		const struct oneapi *oneapi = &other->oneapi;

		if (other->adapter.path || oneapi->layout == ONEAPI_FLAT)
			continue;
		if (text_equal(oneapi->prefix, latest))
			exam_warn(exam, remedy_install(exam, other),
				  "%s leads to %s, which has no %s adapter; setvars.sh chooses it "
				  "over %s",
				  link, other->title, exam->backend->title, subject->title);
		else if (oneapi->version && subject->oneapi.version &&
			 version_compare(oneapi->version, subject->oneapi.version) > 0)
			exam_warn(exam, remedy_install(exam, other),
				  "%s in %s is newer than %s, and has no %s adapter", other->title,
				  oneapi->prefix, subject->title, exam->backend->title);
	}
}

void check_other_backend(const struct exam *exam)
{
	const struct survey *survey = exam->survey;

	if (survey->request.backend)
		return;
	FOR_EACH(other, survey->candidates) {
		if (other->backend == exam->backend)
			continue;
		/* Beside GPUs that work, another that has no adapter is likely the display's. */
		if (!other->has_adapter && (!other->has_gpu || survey->driver.answer.gpus.count))
			continue;
		exam_note(exam,
			  text_format(exam->pool, "%s doctor --backend %s", program_name,
				      other->backend->name),
			  "this report is about %s; there %s %s too", exam->backend->devices,
			  other->has_gpu ? "are" : "is an adapter for", other->backend->devices);
	}
}
