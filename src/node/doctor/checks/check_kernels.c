/* Does each kernel of the PROGRAM have code that runs on these GPUs, with this driver? */
#include <stdlib.h>

#include "lib/base/program.h"
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"

/* What was found of one file's kernels. */
struct tally {
	bool any_runs;
	const char *fault; /* of the first kernel that does not run on some GPU, or NULL */
	bool driver_is_too_old; /* for that kernel */
};

static bool driver_loads(const struct exam *exam, const struct gpu_code *code)
{
	const char *api = exam->survey->driver.answer.api_version;

	return !api || version_suffices(api, code->minimum_api);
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

/* A NULL `arch` is any GPU of the backend. An image that cannot be read gets its own warning. */
static bool image_runs(const struct exam *exam, const struct device_image *image, const char *arch)
{
	if (image->backend != exam->backend)
		return false;
	if (!arch || image->unread)
		return true;

	const struct gpu_code *code = code_for(exam, image, arch);

	return code && driver_loads(exam, code);
}

/* Maps each kernel of the file to whether it runs; null where no image is for this backend. */
static json_t *judge_kernels(const struct exam *exam, const struct device_code *code,
			     const char *arch)
{
	bool first_only = driver_of(exam->backend)->images.first_only;
	json_t *kernels = json_keep(exam->pool, json_object());

	FOR_EACH(image, code->images) {
		json_t *verdict = image->backend == exam->backend
					  ? json_boolean(image_runs(exam, image, arch))
					  : json_null();

		FOR_EACH(name, image->kernels) {
			const json_t *earlier = json_object_get(kernels, *name);

			if (!json_is_boolean(earlier) || (!first_only && json_is_true(verdict)))
				json_object_set(kernels, *name, verdict);
		}
	}
	FOR_EACH(name, code->lost)
		json_object_set(kernels, *name, json_null());
	return kernels;
}

static const char *describe(struct pool *pool, struct device_images images)
{
	struct device_images kinds = device_code_kinds(pool, images);
	struct names words = { 0 };

	FOR_EACH(image, kinds)
		names_add(pool, &words, device_code_describe(pool, image));
	return names_join(pool, words, "; ");
}

/* Says why a kernel does not run, as if it were the file's only one. */
static void explain(const struct exam *exam, const struct device_code *code, const char *kernel,
		    const char *arch, struct tally *tally)
{
	struct pool *pool = exam->pool;
	const struct backend_driver *driver = driver_of(exam->backend);
	const struct device_image *first = NULL;
	struct device_images holders = { 0 };

	FOR_EACH(image, code->images) {
		if (!names_has(image->kernels, kernel))
			continue;
		LIST_ADD(pool, holders, *image);
		if (image->backend != exam->backend)
			continue;
		first = first ?: image;

		const struct gpu_code *found = code_for(exam, image, arch);

		if (!found)
			continue;
		tally->driver_is_too_old = image == first || !driver->images.first_only;
		if (tally->driver_is_too_old)
			tally->fault = text_format(
				pool,
				"code for %s that needs a driver for %s %s, and this one is for %s",
				arch, exam->backend->title, found->minimum_api,
				exam->survey->driver.answer.api_version);
		else
			tally->fault = text_format(pool,
						   "code for %s, but only its first %s image is "
						   "ever loaded, which has %s",
						   arch, driver->gpu_vendor,
						   device_code_describe(pool, first));
		return;
	}
	tally->fault = holders.count ? text_format(pool, "no kernels for %s, only %s",
						   first ? arch : exam->backend->devices,
						   describe(pool, holders))
				     : "no device code, as after a link by g++, by gfortran or for "
				       "other targets";
}

static void tally_for(const struct exam *exam, const struct device_code *code, const char *arch,
		      struct tally *tally)
{
	json_t *kernels = judge_kernels(exam, code, arch), *runs;
	const char *name, *failing = NULL;
	size_t running = 0, all = json_object_size(kernels);

	json_object_foreach(kernels, name, runs) {
		running += json_is_true(runs);
		failing = json_is_true(runs) ? failing : failing ?: name;
	}
	tally->any_runs |= running > 0;
	if (!failing || tally->fault)
		return;
	explain(exam, code, failing, arch, tally);
	if (running)
		tally->fault = text_format(
			exam->pool, "%zu of %zu kernels that cannot run; for %.200s it has %s",
			all - running, all, failing, tally->fault);
}

/* `flags --arch` builds for other machines, so it does not look at this one's driver. */
static const char *rebuild(const struct exam *exam, const char *path, struct names archs,
			   bool driver_is_too_old)
{
	struct pool *pool = exam->pool;
	const struct backend_compiler *compiler = compiler_of(exam->backend);
	const char *api = exam->survey->driver.answer.api_version, *named = "";
	const struct toolkit *usual = NULL, *suited = NULL;

	FOR_EACH(toolkit, exam->survey->toolkits) {
		if (toolkit->lacks)
			continue;
		usual = usual ?: toolkit;
		if (!suited && api && toolkit->version && version_suffices(api, toolkit->version))
			suited = toolkit;
	}

	/* Within a major version, a driver loads finished code from a newer toolkit. */
	bool needs_older =
		driver_is_too_old || (driver_of(exam->backend)->images.has_versions && api &&
				      usual && atoi(usual->version ?: "0") > atoi(api));

	if (needs_older && (!suited || suited != usual))
		named = text_format(pool, " --%s %s", compiler->toolkit_option,
				    suited ? advice_command(pool, "%s", suited->root, NULL)
					   : "DIR");

	const char *flags = text_format(
		pool, "%s flags --arch %s%s", program_name,
		archs.count ? names_join(pool, archs, ",") : compiler->arch_example, named);
	const char *build =
		text_matches(path, "/(site|dist)-packages/")
			? text_format(pool,
				      "build that Python package from source, with the flags that "
				      "'%s' prints",
				      flags)
			: text_format(pool, "compile and link it with: icpx $(%s)", flags);

	if (!needs_older || suited)
		return build;
	return text_format(pool, "install a %s of %s or older in DIR, and %s; or %s",
			   compiler->toolkit_name, api, build,
			   driver_of(exam->backend)->advice.update);
}

static void warn_of_unread_images(const struct exam *exam, const struct program_file *file)
{
	FOR_EACH(image, file->code.images)
		if (image->unread &&
		    (image->backend == exam->backend || text_equal(image->target, "unknown"))) {
			exam_warn(exam, NULL,
				  "it is not known which GPUs an image in %s is for: %s",
				  file->path, image->unread);
			return;
		}
}

void check_program_kernels(const struct exam *exam)
{
	const struct program *program = exam->survey->request.program;
	struct tally *tallies = pool_alloc(exam->pool, program->files.count * sizeof(*tallies));
	struct names archs = { 0 };
	bool any_runs = false;

	if (!program->files.count && program->libsycl)
		exam_note(exam, NULL,
			  "%s holds no kernels, nor do the libraries that it links; one that it "
			  "opens at run time may",
			  program->path);
	FOR_EACH(gpu, exam->survey->driver.answer.gpus)
		names_add_once(exam->pool, &archs, gpu->arch);
	FOR_EACH(file, program->files) {
		struct tally *tally = &tallies[file - program->files.items];

		for (size_t i = 0; i < (archs.count ?: 1); i++)
			tally_for(exam, &file->code, archs.count ? archs.items[i] : NULL, tally);
		any_runs |= tally->any_runs;
	}
	FOR_EACH(file, program->files) {
		const struct tally *tally = &tallies[file - program->files.items];
		/* Where some kernels run, the rest may be meant for other devices. */
		bool is_fatal =
			!tally->any_runs && (!any_runs || text_equal(file->path, program->path));

		if (tally->fault)
			exam_add(exam, is_fatal ? SEVERITY_FAILURE : SEVERITY_WARNING,
				 rebuild(exam, file->path, archs, tally->driver_is_too_old),
				 "%s has %s", file->path, tally->fault);
		warn_of_unread_images(exam, file);
	}
}
