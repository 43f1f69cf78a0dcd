#include "urpack/builder/compile/cmake.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <time.h>

#include "lib/base/asset.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/names.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "urpack/builder/compile/cmake_log.h"
#include "urpack/io/copy.h"

#define RECIPE "src/urpack/builder/compile/recipe/"

enum {
	LIBRARY_SIZE_LIMIT = 512 << 20
};

/* One build, from its first step. */
struct progress {
	const struct cmake_job *job;
	const char *step;
	time_t start;
};

static const char *progress_line(struct pool *pool, const struct progress *progress)
{
	return text_format(pool, "%s %s, %.0f s", progress->step, progress->job->name,
			   difftime(time(NULL), progress->start));
}

static void redraw_progress(void *progress)
{
	AUTO_POOL struct pool pool = { 0 };

	log_status(progress_line(&pool, progress));
}

static void begin_step(struct pool *pool, struct progress *progress, const char *step)
{
	progress->step = step;
	if (progress->job->live_progress)
		redraw_progress(progress);
	else
		log_step("%s", progress_line(pool, progress));
}

/* Links the SDK's parts into `directory`, so that no path of the user's reaches the library. */
static bool link_sdk(const struct sdk *sdk, const char *directory, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(part, sdk->parts) {
		const char *link = path_join(&pool, directory, part->name);

		if (!directory_create(path_parent(&pool, link), err))
			return false;
		/* A flat prefix may hold both SDKs; the one linked first stays. */
		if (symlink(part->path, link) < 0 && errno != EEXIST)
			return fail_errno(err, "cannot create %s: %m", link);
	}
	return true;
}

static bool is_recipe(struct pool *pool, const struct cmake_job *job, const struct asset *asset)
{
	return text_starts(asset->path, RECIPE) ||
	       text_starts(asset->path, text_format(pool, "src/urpack/builder/backend/%s/recipe/",
						    job->backend->name));
}

bool cmake_check_directory(const char *directory, struct error *err)
{
	const char *odd = strpbrk(directory, "\"'`$\\;:,=#%&|<>()[]{}*?!");

	if (!text_is_line(directory))
		return fail(err, "give --cache another directory",
			    "the cache's path has a line break, or is not UTF-8");
	return !odd || fail(err, "give --cache another directory",
			    "CMake cannot build in %s, because of the %c in it", directory, *odd);
}

static const char *on_off(bool on)
{
	return on ? "ON" : "OFF";
}

/* Each of these must be used: if one is not, the source is not what the recipe was made for. */
static struct names settings_of(struct pool *pool, const struct cmake_job *job, bool unity)
{
	struct names settings = { 0 };

	names_add_all(
		pool, &settings, "-DCMAKE_BUILD_TYPE=Release",
		"-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", "-DUR_BUILD_TESTS=OFF",
		"-DUR_BUILD_EXAMPLES=OFF", "-DUR_BUILD_TOOLS=OFF", "-DUR_USE_EXTERNAL_UMF=ON",
		text_format(pool, "-DUR_BUILD_ADAPTER_%s=ON", text_upper(pool, job->backend->name)),
		text_format(pool, "-DUR_ENABLE_TRACING=%s", on_off(job->tracing)),
		text_format(pool, "-DURPACK_BACKEND=%s", job->backend->name),
		text_format(pool, "-DURPACK_SYSTEM_HEADERS=%s",
			    on_off(job->vendor->system_headers)),
		text_format(pool, "-DURPACK_OWN_LIBSTDCXX=%s",
			    on_off(job->tools->compilers.own_libstdcxx)),
		text_format(pool, "-DURPACK_SEARCH_PATH=%s", job->search_path),
		text_format(pool, "-DURPACK_HWLOC=%s", job->hwloc ?: ""),
		text_format(pool, "-DURPACK_UNITY=%s", on_off(unity)),
		text_format(pool, "-DURPACK_DEBUG_SYMBOLS=%s", on_off(job->debug_symbols)), NULL);
	if (job->vendor->version)
		names_add(pool, &settings,
			  text_format(pool, "-DURPACK_SDK_VERSION=%s", job->vendor->version));
	return settings;
}

struct names cmake_fingerprint(struct pool *pool, const struct cmake_job *job)
{
	struct names parts = settings_of(pool, job, job->unity);
	const struct tools *tools = job->tools;
	/* The host's C library decides which symbol versions the adapter asks for. */
	char libc[64] = "conda";

	if (!tools->portable_prefix)
		confstr(_CS_GNU_LIBC_VERSION, libc, sizeof(libc));
	names_add_all(pool, &parts, tools->cmake_version, tools->compilers.version,
		      tools->portable_prefix ? path_name(path_parent(pool, tools->portable_prefix))
					     : tools->compilers.cxx,
		      text_copy(pool, libc), NULL);
	names_extend(pool, &parts, guard_fingerprint(pool, job->guard));
	names_extend(pool, &parts, mending_fingerprint(pool, job->mending));
	for (const struct asset *asset = assets; asset->path; asset++)
		if (is_recipe(pool, job, asset))
			names_add(pool, &parts, asset->content.data);
	return parts;
}

static struct process new_step(struct pool *pool, const struct cmake_job *job, const char *work)
{
	struct process step = { .directory = work, .log = job->log };

	/* Flags and search paths of the user's would make the result differ from its provenance. */
	step.environment = names_split(
		pool,
		"CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH "
		"LIBRARY_PATH LD_RUN_PATH MAKEFLAGS MFLAGS CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE "
		"CMAKE_PREFIX_PATH CMAKE_BUILD_TYPE LC_ALL=C GIT_ALLOW_PROTOCOL=none "
		"PYTHONDONTWRITEBYTECODE=1",
		" ");
	names_add_all(pool, &step.environment, text_format(pool, "TMPDIR=%s", work),
		      text_format(pool, "PWD=%s", work),
		      text_format(pool, "CC=%s", job->tools->compilers.cc),
		      text_format(pool, "CXX=%s", job->tools->compilers.cxx), NULL);
	names_add(pool, &step.argv, job->tools->cmake);
	return step;
}

static struct process configure_step(struct pool *pool, const struct cmake_job *job,
				     const char *work, bool unity)
{
	const struct tools *tools = job->tools;
	struct process step = new_step(pool, job, work);

	names_add_all(pool, &step.argv, "-G", tools->ninja ? "Ninja" : "Unix Makefiles", "-S",
		      "llvm/unified-runtime", "-B", "build", "-Wno-dev", "-Wno-deprecated",
		      text_format(pool, "-DCMAKE_PROJECT_INCLUDE=%s/recipe/urpack.cmake", work),
		      text_format(pool, "-DURPACK_WORK=%s", work),
		      text_format(pool, "-DURPACK_JOBS=%u", job->jobs),
		      text_format(pool, "-DURPACK_PYTHON=%s", tools->python),
		      text_format(pool, "-DURPACK_PORTABLE=%s",
				  tools->portable_prefix ? tools->portable_prefix : ""),
		      NULL);
	names_extend(pool, &step.argv, settings_of(pool, job, unity));
	return step;
}

static struct process compile_step(struct pool *pool, const struct cmake_job *job, const char *work)
{
	struct process step = new_step(pool, job, work);

	names_add_all(pool, &step.argv, "--build", "build", "--target", "urpack-adapter",
		      "--parallel", text_format(pool, "%u", job->jobs), NULL);
	return step;
}

static bool run_step(struct pool *pool, struct process *step, const char *doing,
		     struct progress *progress, struct error *err)
{
	const char *log = file_text(pool, step->log);
	size_t before = log ? strlen(log) : 0;
	struct process_result result;

	step->tick = progress->job->live_progress ? redraw_progress : NULL;
	step->tick_data = progress;
	if (!process_run(pool, step, &result, err))
		return false;
	log = file_text(pool, step->log);
	log = log && strlen(log) >= before ? log + before : "";
	if (result.exit_code != 0)
		return cmake_log_explain(pool, progress->job->mending, doing, step->log, log, err);

	const char *unused = cmake_log_unused_options(pool, log);

	return !unused || fail(err, "check that --source or the pin is intel/llvm v6.2 or later",
			       "this source does not know the CMake option %s", unused);
}

static bool prepare(struct pool *pool, const struct cmake_job *job, const char *work,
		    struct error *err)
{
	const char *sdk = path_join(pool, work, "sdk");

	if (!directory_remove(work, err) ||
	    !copy_tree(job->source_tree, path_join(pool, work, "llvm"), NULL, err) ||
	    !link_sdk(job->umf, sdk, err) || !link_sdk(job->vendor, sdk, err))
		return false;
	if (!guard_stage(pool, job->guard, work, err))
		return false;
	for (const struct asset *asset = assets; asset->path; asset++)
		if (is_recipe(pool, job, asset) &&
		    !file_write(text_format(pool, "%s/recipe/%s", work, path_name(asset->path)),
				0644, asset->content, err))
			return false;
	return mending_apply(pool, job->mending, path_join(pool, work, "llvm"), err);
}

static bool configure(struct pool *pool, const struct cmake_job *job, const char *work, bool unity,
		      struct progress *progress, struct error *err)
{
	struct process step = configure_step(pool, job, work, unity);

	begin_step(pool, progress, "configuring");
	if (!prepare(pool, job, work, err) || !run_step(pool, &step, "CMake", progress, err))
		return false;

	/* To CMake, a trial that met a full disk means that the compiler lacks a hardening flag. */
	const char *path = path_find(pool, work, "build/CMakeFiles/CMakeConfigureLog.yaml",
				     "build/CMakeFiles/CMakeError.log", NULL);
	const char *trials = path ? file_text(pool, path) : NULL;
	const char *cause = trials ? cmake_log_machine_error(pool, trials) : NULL;

	return !cause || fail(err, "make room in the cache, check its permissions, and try again",
			      "CMake could not try the compiler: %s", cause);
}

/*
 * The compilers of Spack, conda and many clusters add their own directories to all that they link.
 * Ours is a part of that text, so it fits in its place and nothing in the file moves.
 */
static bool reset_search_path(const char *library, const char *wanted, struct error *err)
{
	const Elf64_Sxword tag = DT_RPATH;
	AUTO_POOL struct pool pool = { 0 };
	struct elf_facts elf;
	struct bytes image;

	if (!file_read(&pool, library, LIBRARY_SIZE_LIMIT, &image, err) ||
	    !elf_inspect(&pool, library, image, &elf, err))
		return false;
	FOR_EACH(path, elf.search_paths) {
		char *file = (char *)image.data, *text = file + path->text_offset;

		if (strlen(text) < strlen(wanted))
			continue;
		memset(text, 0, strlen(text));
		memcpy(text, wanted, strlen(wanted) + 1);
		memcpy(file + path->entry_offset, &tag, sizeof(tag));
	}
	return file_write(library, 0755, image, err);
}

static bool compile(struct pool *pool, const struct cmake_job *job, const char *work,
		    struct progress *progress, struct error *err)
{
	struct process step = compile_step(pool, job, work);

	begin_step(pool, progress, "compiling");
	if (!run_step(pool, &step, "the compiler", progress, err))
		return false;

	const char *library = path_find(pool, work, "out/libur_adapter_*", NULL);

	return !library || reset_search_path(library, job->search_path, err);
}

bool cmake_build(struct pool *pool, const struct cmake_job *job, const char *work,
		 const char *output, bool *unity, struct error *err)
{
	/* CMake resolves links, and the path that it sees is the one to keep out of the library. */
	const char *real = path_real(pool, work);
	struct progress progress = { .job = job, .start = time(NULL) };

	if (real)
		work = real;

	*unity = job->unity;
	if (!cmake_check_directory(work, err) || !file_write(job->log, 0644, text_bytes(""), err))
		return false;
	if (!configure(pool, job, work, *unity, &progress, err) ||
	    !compile(pool, job, work, &progress, err)) {
		const char *log = file_text(pool, job->log);

		/* A transient failure must not leave a library with other bytes in the cache. */
		if (!*unity || !log || !cmake_log_blames_source(pool, log) ||
		    cmake_log_failed_mend(pool, job->mending, log))
			return false;
		log_step("this source does not build in large translation units; "
			 "trying the plain build, which takes longer\n%s",
			 cmake_log_first_error(pool, log));
		*unity = false;
		if (!configure(pool, job, work, false, &progress, err) ||
		    !compile(pool, job, work, &progress, err))
			return false;
	}
	if (rename(path_join(pool, work, "out"), output) < 0)
		return fail_errno(err, "cannot create %s: %m", output);
	log_step("built %s in %.0f s", job->name, difftime(time(NULL), progress.start));
	return true;
}
