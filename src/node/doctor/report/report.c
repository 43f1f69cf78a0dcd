#include "node/doctor/report/report.h"

#include <ctype.h>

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

/* A path or a variable is not to start a line of its own, or to steer the terminal. */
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
	return backend->compiler ? choice_flag_for(pool, backend, arch) : NULL;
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
		print_fact(pool, "Driver", "%s, %s %s", name, survey->backend->driver->api_words,
			   driver->answer.api_version);
	else
		print_fact(pool, "Driver", "%s", name);
}

static void print_facts(struct pool *pool, const struct survey *survey)
{
	const struct runtime *subject = survey->subject;

	if (subject->title)
		print_fact(pool, "Runtime", "%s in %s", subject->title, subject->oneapi.prefix);
	if (subject->adapter.path)
		print_fact(pool, "Adapter", "%s, %s", subject->adapter.path,
			   origin_words(pool, &subject->origin));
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

static json_t *adapter_json(const struct runtime *runtime)
{
	const struct origin *origin = &runtime->origin;

	if (!runtime->adapter.path)
		return json_null();
	return json_pack("{so ss so so}", "path", json_text(runtime->adapter.path), "origin",
			 origin_name(origin), "package", json_text(origin->package),
			 "oneapi_version", json_text(origin->release));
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
		"on_library_path", runtime->active, "adapter", adapter_json(runtime), "package",
		json_text(remedy_package_name(pool, survey, runtime)), "libraries", libraries);
}

static json_t *driver_json(struct pool *pool, const struct survey *survey)
{
	const struct driver_facts *driver = &survey->driver;

	if (!driver->library)
		return json_null();

	json_t *object = json_pack("{so so}", "library", json_text(driver->library), "version",
				   json_text(driver->version));

	/* NAME_version is there for every backend, so that a script finds its key on any machine.
	 */
	FOR_EACH(other, survey->candidates) {
		bool examined = other->backend == survey->backend;

		json_object_set_new(object, text_format(pool, "%s_version", other->backend->name),
				    json_text(examined ? driver->answer.api_version : NULL));
	}
	return object;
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
	json_t *runtimes = json_array(), *gpus = json_array(), *toolkits = json_array();

	FOR_EACH(runtime, survey->runtimes)
		json_array_append_new(runtimes, runtime_json(&pool, survey, runtime));
	FOR_EACH(gpu, survey->driver.answer.gpus)
		json_array_append_new(
			gpus, json_pack("{so ss so}", "name", json_text(gpu->name), "arch",
					gpu->arch, "target_flag",
					json_text(flag_for(&pool, survey->backend, gpu->arch))));
	FOR_EACH(toolkit, survey->toolkits)
		json_array_append_new(toolkits,
				      json_pack("{so so so}", "root", json_text(toolkit->root),
						"version", json_text(toolkit->version), "lacks",
						json_text(toolkit->lacks)));
	return json_pack("{si ss ss so so so so so so so}", "format", 1, "status",
			 status_name(diagnosis), "backend", survey->backend->name, "run",
			 answer_json(&diagnosis->run), "compile", answer_json(&diagnosis->compile),
			 "runtimes", runtimes, "driver", driver_json(&pool, survey), "gpus", gpus,
			 "compiler", json_text(survey->compiler), "toolkits", toolkits);
}
