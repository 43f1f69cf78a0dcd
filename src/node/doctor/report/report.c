#include "node/doctor/report/report.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"
#include "node/flags/choice.h"

static const struct {
	const char *name;
	const char *words;
} answers[] = {
	[ANSWER_YES] = { "yes", "yes" },
	[ANSWER_NO] = { "no", "no" },
	[ANSWER_NO_GPU] = { "no-gpu", "not on this machine" },
	[ANSWER_IN_PLACE] = { "in-place", "likely" },
};

/* A path or a variable must not start a new line, or send escape codes to the terminal. */
static const char *printable(struct pool *pool, const char *text)
{
	char *copy = text_copy(pool, text);

	for (char *at = copy; *at; at++)
		if (iscntrl((unsigned char)*at))
			*at = '?';
	return copy;
}

#define print_fact(pool, label, ...)                                                               \
	printf("%-13s%s\n", label, printable(pool, text_format(pool, __VA_ARGS__)))

static const char *flag_for(struct pool *pool, const struct backend *backend, const char *arch)
{
	return compiler_of(backend) ? choice_flag_for(pool, backend, arch) : NULL;
}

static void print_gpus(struct pool *pool, const struct backend *backend, struct gpus gpus)
{
	size_t alike = 0;

	FOR_EACH(gpu, gpus) {
		alike++;
		if (gpu + 1 < gpus.items + gpus.count && text_equal(gpu[1].name, gpu->name) &&
		    text_equal(gpu[1].arch, gpu->arch))
			continue;
		print_fact(pool, "GPU", "%zu x %s, %s (%s)", alike, gpu->name, gpu->arch,
			   flag_for(pool, backend, gpu->arch) ?: "icpx has no target for it");
		alike = 0;
	}
}

static const char *adapter_state(struct pool *pool, const struct survey *survey,
				 const struct runtime *runtime)
{
	if (runtime->adapter.path)
		return "with an adapter";

	const char *package = remedy_package_name(pool, survey, runtime);

	return package ? text_format(pool, "with no adapter (its package is %s)", package)
		       : "with no adapter";
}

static void print_driver(struct pool *pool, const struct survey *survey)
{
	const struct driver_facts *driver = &survey->driver;
	const char *name = driver->version ?: driver->library;

	if (driver->answer.api_version)
		print_fact(pool, "Driver", "%s, %s %s", name, driver_of(survey->backend)->api_words,
			   driver->answer.api_version);
	else
		print_fact(pool, "Driver", "%s", name);
}

static void print_program(struct pool *pool, const struct program *program)
{
	const struct library *libsycl = program->libsycl;

	print_fact(pool, "Program", "%s", program->path);
	if (libsycl)
		print_fact(pool, "Needs", "%s: %s", libsycl->name, libsycl->path ?: "not found");
	FOR_EACH(file, program->files) {
		struct device_images kinds = device_code_kinds(pool, file->code.images);

		FOR_EACH(image, kinds)
			print_fact(pool, "Kernels", "%s%s, in %s",
				   device_code_describe(pool, image),
				   image->compressed ? " (compressed)" : "", path_name(file->path));
	}
}

static struct names lacking_mends(struct pool *pool, const struct build_record *build)
{
	struct names all = { 0 };

	names_extend(pool, &all, build->lacks_for_results);
	names_extend(pool, &all, build->lacks_for_speed);
	return all;
}

static const char *build_words(struct pool *pool, const struct runtime *runtime)
{
	struct names lacks = lacking_mends(pool, &runtime->build);

	if (!runtime->build.urpack)
		return runtime_is_outdated(runtime) ? ", built by urpack 0.2.0 or earlier" : "";
	return text_format(pool, ", built by urpack %s%s%s", runtime->build.urpack,
			   lacks.count ? " without the mends " : "", names_join(pool, lacks, ", "));
}

static void print_facts(struct pool *pool, const struct survey *survey)
{
	const struct runtime *subject = survey->subject;

	if (survey->request.program)
		print_program(pool, survey->request.program);
	if (subject->title)
		print_fact(pool, "Runtime", "%s in %s", subject->title, subject->oneapi.prefix);
	if (subject->adapter.path)
		print_fact(pool, "Adapter", "%s, %s%s", subject->adapter.path,
			   origin_words(pool, &subject->origin), build_words(pool, subject));
	FOR_EACH(other, survey->runtimes)
		if (other != subject)
			print_fact(pool, "Also", "%s in %s, %s", other->title, other->oneapi.prefix,
				   adapter_state(pool, survey, other));
	if (survey->driver.library)
		print_driver(pool, survey);
	print_gpus(pool, survey->backend, survey->driver.answer.gpus);
}

static void print_answer(struct pool *pool, const char *question, const struct answer *answer)
{
	struct findings shown = { 0 };

	print_fact(pool, question, "%s%s%s", answers[answer->kind].words,
		   *answer->detail ? "; " : "", answer->detail);
	FOR_EACH(finding, answer->findings)
		LIST_ADD(pool, shown, *finding)->cause = printable(pool, finding->cause);
	findings_print(stdout, shown);
}

void report_print(const struct survey *survey, const struct diagnosis *diagnosis)
{
	AUTO_POOL struct pool pool = { 0 };

	print_facts(&pool, survey);
	print_answer(&pool, "Can run:", &diagnosis->run);
	print_answer(&pool, "Can compile:", &diagnosis->compile);
}

static json_t *answer_json(const struct answer *answer)
{
	return json_pack("{ss so so}", "answer", answers[answer->kind].name, "detail",
			 json_text(answer->detail), "findings", findings_json(answer->findings));
}

static json_t *adapter_json(struct pool *pool, const struct runtime *runtime)
{
	const struct origin *origin = &runtime->origin;
	const struct build_record *build = &runtime->build;

	if (!runtime->adapter.path)
		return json_null();
	return json_pack("{so ss so so so so so}", "path", json_text(runtime->adapter.path),
			 "origin", origin_name(origin), "package", json_text(origin->package),
			 "package_version", json_text(origin->version), "oneapi_version",
			 json_text(origin->release), "urpack_version", json_text(build->urpack),
			 "missing_mends",
			 build->urpack ? json_names(lacking_mends(pool, build)) : json_null());
}

static json_t *runtime_json(struct pool *pool, const struct survey *survey,
			    const struct runtime *runtime)
{
	json_t *libraries = json_array();

	FOR_EACH(library, runtime->chain)
		json_array_append_new(libraries,
				      json_pack("{so so}", "name", json_text(library->name), "path",
						json_text(library->path)));
	return json_pack(
		"{so so ss sb sb so so so}", "oneapi_version", json_text(runtime->oneapi.version),
		"prefix", json_text(runtime->oneapi.prefix), "layout",
		layout_name(runtime->oneapi.layout), "examined", runtime == survey->subject,
		"on_library_path", runtime->on_library_path, "adapter", adapter_json(pool, runtime),
		"package", json_text(remedy_package_name(pool, survey, runtime)), "libraries",
		libraries);
}

static json_t *driver_json(struct pool *pool, const struct survey *survey)
{
	const struct driver_facts *driver = &survey->driver;

	if (!driver->library)
		return json_null();

	json_t *object = json_pack("{so so}", "library", json_text(driver->library), "version",
				   json_text(driver->version));

	/* Every backend has its NAME_version, so that a script finds its key on any machine. */
	FOR_EACH(other, survey->candidates) {
		bool examined = other->backend == survey->backend;

		json_object_set_new(object, text_format(pool, "%s_version", other->backend->name),
				    json_text(examined ? driver->answer.api_version : NULL));
	}
	return object;
}

static json_t *gpu_json(struct pool *pool, const struct survey *survey, size_t index)
{
	static const char *const states[] = {
		[GPU_UNTRIED] = "unknown",
		[GPU_OK] = "ok",
		[GPU_BUSY] = "busy",
		[GPU_FULL] = "full",
		[GPU_PROHIBITED] = "prohibited",
		[GPU_BROKEN] = "broken",
	};
	const struct gpu *gpu = &survey->driver.answer.gpus.items[index];

	return json_pack("{sI so so ss so ss so so}", "index", (json_int_t)index, "uuid",
			 json_text(gpu->uuid), "name", json_text(gpu->name), "arch", gpu->arch,
			 "target_flag", json_text(flag_for(pool, survey->backend, gpu->arch)),
			 "state", states[gpu->state], "error",
			 gpu->error ? json_integer(gpu->error) : json_null(), "error_name",
			 json_text(gpu->error_name));
}

static json_t *image_json(const char *path, const struct device_image *image)
{
	json_t *codes = json_array();

	FOR_EACH(code, image->codes)
		json_array_append_new(codes, json_pack("{ss so so}", "kind", code->kind, "arch",
						       json_text(code->arch), "least_cuda",
						       json_text(code->minimum_api)));
	return json_pack("{so so sb so so}", "file", json_text(path), "target",
			 json_text(image->target), "compressed", image->compressed, "code", codes,
			 "unread", json_text(image->unread));
}

static json_t *program_json(struct pool *pool, const struct program *program)
{
	const struct library *libsycl = program->libsycl;
	json_t *images = json_array();

	FOR_EACH(file, program->files) {
		struct device_images kinds = device_code_kinds(pool, file->code.images);

		FOR_EACH(image, kinds)
			json_array_append_new(images, image_json(file->path, image));
	}
	return json_pack("{so so so so}", "path", json_text(program->path), "libsycl_name",
			 json_text(libsycl ? libsycl->name : NULL), "libsycl_path",
			 json_text(libsycl ? libsycl->path : NULL), "images", images);
}

json_t *report_json_start(const char *status)
{
	char when[sizeof("2026-12-25T12:00:00Z")];
	time_t now = time(NULL);
	struct utsname host;
	struct tm utc;

	uname(&host);
	strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
	return json_pack("{si ss so ss}", "format", 1, "status", status, "host",
			 json_text(host.nodename), "time", when);
}

static const char *status_name(const struct diagnosis *diagnosis)
{
	if (diagnosis_failed(diagnosis))
		return "failed";
	return diagnosis->run.kind == ANSWER_NO_GPU ? "no-gpu" : "ok";
}

json_t *report_json(const struct survey *survey, const struct diagnosis *diagnosis)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct program *program = survey->request.program;
	json_t *runtimes = json_array(), *gpus = json_array(), *toolkits = json_array();

	FOR_EACH(runtime, survey->runtimes)
		json_array_append_new(runtimes, runtime_json(&pool, survey, runtime));
	for (size_t i = 0; i < survey->driver.answer.gpus.count; i++)
		json_array_append_new(gpus, gpu_json(&pool, survey, i));
	FOR_EACH(toolkit, survey->toolkits)
		json_array_append_new(toolkits,
				      json_pack("{so so so}", "root", json_text(toolkit->root),
						"version", json_text(toolkit->version), "lacks",
						json_text(toolkit->lacks)));

	json_t *report = report_json_start(status_name(diagnosis));
	json_t *rest =
		json_pack("{ss so so so so so so so so}", "backend", survey->backend->name, "run",
			  answer_json(&diagnosis->run), "compile", answer_json(&diagnosis->compile),
			  "program", program ? program_json(&pool, program) : json_null(),
			  "runtimes", runtimes, "driver", driver_json(&pool, survey), "gpus", gpus,
			  "compiler", json_text(survey->compiler), "toolkits", toolkits);

	json_object_update(report, json_keep(&pool, rest));
	return report;
}
