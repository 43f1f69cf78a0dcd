/* Do the PROGRAM's libsycl and its kernels suit this machine? */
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

void check_program_libsycl(const struct exam *exam)
{
	const struct program *program = exam->survey->request.program;
	const struct library *libsycl = program->libsycl;

	if (!libsycl) {
		FOR_EACH(library, program->chain)
			if (!library->path) {
				exam_fail(exam,
					  "load the program's module, or put that library on "
					  "LD_LIBRARY_PATH",
					  "%s needs %s, which is not found", library->needed_by,
					  library->name);
				return;
			}
		exam_fail(exam,
			  "link it with -fsycl; or name the library or extension that it opens at "
			  "run time",
			  "%s needs no libsycl, so it is not a SYCL program", program->path);
	} else if (version_compare(strrchr(libsycl->name, '.') + 1, LIBSYCL_FIRST_NUMBER) < 0) {
		exam_fail(exam, "build it again with oneAPI 2025.0 or later",
			  "%s needs %s, which is older than oneAPI 2025.0 and loads no adapter",
			  libsycl->needed_by, libsycl->name);
	} else if (!libsycl->path) {
		exam_fail(exam, provide_libsycl(exam, libsycl->name),
			  "%s needs %s, which is not found", libsycl->needed_by, libsycl->name);
	}
}

static bool driver_loads(const struct exam *exam, const struct gpu_code *code)
{
	const char *api = exam->survey->driver.answer.api_version;

	return !api || !code->minimum_api || version_compare(api, code->minimum_api) >= 0;
}

/* Of an image's code for this architecture, what the driver loads; else any; else NULL. */
static const struct gpu_code *code_for(const struct exam *exam, const struct device_image *image,
				       const char *arch)
{
	const struct gpu_code *found = NULL;

	FOR_EACH(code, image->codes)
		if (driver_of(exam->backend)->images.runs_on(code, arch) &&
		    (!found || driver_loads(exam, code)))
			found = code;
	return found;
}

static const char *describe(const struct exam *exam, struct device_images images)
{
	struct names words = { 0 };

	FOR_EACH(image, images)
		names_add(exam->pool, &words, device_code_describe(exam->pool, image));
	return names_join(exam->pool, words, "; ");
}

/* Why a file's kernels do not run on a GPU, or NULL. A NULL `arch` is any of the backend's. */
static const char *why_not(const struct exam *exam, const struct program_file *file,
			   const char *arch)
{
	struct pool *pool = exam->pool;
	const struct backend_driver *driver = driver_of(exam->backend);
	const struct device_image *first = NULL;

	FOR_EACH(image, file->images) {
		if (image->backend != exam->backend)
			continue;
		if (!arch || image->unread)
			return NULL;
		first = first ?: image;

		const struct gpu_code *code = code_for(exam, image, arch);

		if (!code)
			continue;
		if (image != first && driver->images.first_only)
			return text_format(pool,
					   "has code for %s, but only its first %s image is ever "
					   "loaded, which has %s",
					   arch, driver->gpu_vendor,
					   device_code_describe(pool, first));
		if (driver_loads(exam, code))
			return NULL;
		return text_format(
			pool,
			"has code for %s that needs a driver for %s %s, and this one is for %s",
			arch, exam->backend->title, code->minimum_api,
			exam->survey->driver.answer.api_version);
	}
	return text_format(pool, "has no kernels for %s, only %s",
			   first ? arch : exam->backend->devices, describe(exam, file->images));
}

static const char *rebuild(const struct exam *exam, const char *path, struct names archs)
{
	struct pool *pool = exam->pool;
	const char *flags = text_format(pool, "%s flags --arch %s", program_name,
					archs.count ? names_join(pool, archs, ",")
						    : compiler_of(exam->backend)->arch_example);

	if (text_matches(path, "/(site|dist)-packages/"))
		return text_format(
			pool,
			"build that Python package from source, with the flags that '%s' prints",
			flags);
	return text_format(pool, "compile and link it with: icpx $(%s)", flags);
}

/* On how many of the architectures its kernels run; with none given, 1 if they are for the backend.
 */
static size_t count_suited(const struct exam *exam, const struct program_file *file,
			   struct names archs, const char **why)
{
	size_t suited = 0;

	*why = NULL;
	for (size_t i = 0; i < (archs.count ?: 1); i++) {
		const char *reason = why_not(exam, file, archs.count ? archs.items[i] : NULL);

		suited += !reason;
		*why = *why ?: reason;
	}
	return suited;
}

void check_program_kernels(const struct exam *exam)
{
	const struct program *program = exam->survey->request.program;
	struct names archs = { 0 };
	bool any_runs = false;
	const char *why;

	if (!program->files.count && program->libsycl)
		exam_note(exam, NULL,
			  "%s holds no kernels, nor do the libraries that it links; one that it "
			  "opens at run time may",
			  program->path);
	FOR_EACH(gpu, exam->survey->driver.answer.gpus)
		names_add_once(exam->pool, &archs, gpu->arch);
	FOR_EACH(file, program->files)
		any_runs |= count_suited(exam, file, archs, &why) > 0;
	FOR_EACH(file, program->files) {
		/* A program with kernels that run need not use a library's, which may be for other
		 * devices. */
		bool is_essential = !any_runs || text_equal(file->path, program->path);
		bool runs = count_suited(exam, file, archs, &why) > 0;

		if (why)
			exam_add(exam, is_essential && !runs ? SEVERITY_FAILURE : SEVERITY_WARNING,
				 rebuild(exam, file->path, archs), "%s %s", file->path, why);
		FOR_EACH(image, file->images)
			if (image->unread && (image->backend == exam->backend ||
					      text_equal(image->target, "unknown")))
				exam_warn(exam, NULL,
					  "it is not known which GPUs an image in %s is for: %s",
					  file->path, image->unread);
	}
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
		  "runtime was "
		  "read but not loaded",
		  path);
}
