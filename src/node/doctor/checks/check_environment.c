/* Variables that hide a GPU from a correct installation. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "node/doctor/checks/check.h"

void check_force_load(const struct exam *exam)
{
	const char *value = exam->survey->environment.force_load;
	struct names paths;

	if (runtime_parse_list(exam->pool, value, &paths) &&
	    !(exam->runtime->adapter.path && names_has(paths, exam->runtime->adapter.path)))
		exam_fail(exam, "unset UR_ADAPTERS_FORCE_LOAD",
			  "UR_ADAPTERS_FORCE_LOAD='%s' makes the loader open only those files, and "
			  "no %s adapter is among them",
			  value, exam->backend->title);
}

void check_search_path(const struct exam *exam)
{
	const char *value = exam->survey->environment.search_path;
	struct names directories;

	if (!value || runtime_parse_list(exam->pool, value, &directories))
		return;
	directories = names_split(exam->pool, value, ",:;");
	exam_add(exam, exam->runtime->adapter.path ? SEVERITY_WARNING : SEVERITY_FAILURE,
		 advice_command(exam->pool, "export UR_ADAPTERS_SEARCH_PATH=%s",
				names_join(exam->pool, directories, ","), NULL),
		 "the loader ignores UR_ADAPTERS_SEARCH_PATH='%s': it takes directories with one "
		 "comma between them",
		 value);
}

/* "A='1' and B='2'" */
static const char *settings(const struct exam *exam, struct names variables)
{
	struct names pairs = { 0 };

	FOR_EACH(name, variables)
		names_add(exam->pool, &pairs,
			  text_format(exam->pool, "%s='%s'", *name,
				      survey_variable(exam->survey, *name)));
	return names_join(exam->pool, pairs, " and ");
}

static const char *unset(const struct exam *exam, struct names variables)
{
	return text_format(exam->pool, "unset %s", names_join(exam->pool, variables, " "));
}

/* The adapter takes the first that is set, so the fix must uncover no other bad one. */
void check_local_memory(const struct exam *exam)
{
	struct names bad = { 0 };

	for (const char *const *name = driver_of(exam->backend)->local_memory_variables; *name;
	     name++) {
		const char *value = survey_variable(exam->survey, *name);

		if (value && strtol(value, NULL, 10) > 0)
			break;
		if (value)
			names_add(exam->pool, &bad, *name);
	}
	if (bad.count)
		exam_fail(exam, unset(exam, bad),
			  "%s is not a positive number, so the adapter gives up on every GPU",
			  settings(exam, bad));
}

void check_visible_devices(const struct exam *exam)
{
	const struct backend_driver *driver = driver_of(exam->backend);
	const struct experiments *tried = &exam->survey->experiments;
	struct names others = { 0 };

	if (!tried->hiding.count)
		return;
	for (const char *const *name = driver->visibility_variables; *name; name++)
		if (survey_variable(exam->survey, *name) && !names_has(tried->hiding, *name))
			names_add(exam->pool, &others, *name);

	/* With no mask left at all, a job would get the GPUs of other jobs. */
	bool has_no_gpu = !others.count && survey_variable(exam->survey, "SLURM_JOB_ID");

	exam_fail(exam,
		  has_no_gpu ? "ask Slurm for a GPU, as with --gpus=1" : unset(exam, tried->hiding),
		  "%s hides every GPU%s%s; without it %s has %zu", settings(exam, tried->hiding),
		  others.count ? " that is left by " : "", settings(exam, others), driver->title,
		  tried->gpus);
}

/* libsycl itself has judged the filter, in an experiment. */
static void check_filter(const struct exam *exam, const char *name, const char *effect)
{
	struct pool *pool = exam->pool;
	const struct survey *survey = exam->survey;
	const struct probe_end *end = &survey->sycl.end;
	struct sycl_setting setting =
		environment_sycl_setting(pool, exam->root, exam->runtime->libsycl.path, name);

	if (!survey->request.live && setting.value && !setting.file)
		exam_note(exam, NULL, "%s is set, and only libsycl can tell which GPUs it leaves",
			  name);
	if (!names_has(survey->experiments.filters, name))
		return;
	if (end->failure && !survey->sycl.listed)
		effect = text_format(pool, "stops SYCL programs: %s", end->messages);
	if (setting.file)
		exam_fail(exam,
			  advice_command(pool, "sed -i %s %s", text_format(pool, "/^%s=/d", name),
					 setting.file, NULL),
			  "%s in %s %s", name, setting.file, effect);
	else
		exam_fail(exam, text_format(pool, "unset %s", name), "%s='%s' %s", name,
			  setting.value, effect);
}

void check_device_selector(const struct exam *exam)
{
	const char *vendor = driver_of(exam->backend)->gpu_vendor;

	check_filter(exam, DEVICE_SELECTOR,
		     text_format(exam->pool, "selects no %s%s GPU",
				 exam->survey->sycl.listed ? "working " : "", vendor));
}

void check_device_allowlist(const struct exam *exam)
{
	check_filter(exam, DEVICE_ALLOWLIST,
		     text_format(exam->pool, "has no entry for this GPU, such as BackendName:%s",
				 exam->backend->name));
}

/* The variable is meant to let an unsupported GPU pass as another of its generation. */
void check_arch_override(const struct exam *exam)
{
	const struct gpus shown = exam->survey->driver.answer.gpus, real = exam->survey->true_gpus;
	const char *name = driver_of(exam->backend)->arch_variable;

	for (size_t i = 0; i < shown.count && i < real.count; i++) {
		const char *as = shown.items[i].arch, *is = real.items[i].arch;

		if (text_equal(as, is))
			continue;

		bool is_near = strlen(as) == strlen(is) && strncmp(as, is, strlen(is) - 1) == 0;

		exam_add(exam, is_near ? SEVERITY_NOTE : SEVERITY_WARNING,
			 is_near ? NULL : text_format(exam->pool, "unset %s", name),
			 "%s='%s' makes %s take GPU %zu, a %s, for a %s", name,
			 survey_variable(exam->survey, name), driver_of(exam->backend)->title, i,
			 is, as);
		return;
	}
}

static bool defines_driver_function(const struct exam *exam, const struct library *library)
{
	FOR_EACH(name, library->elf.exports)
		if (text_matches(*name, exam->backend->driver_symbols))
			return !backend_is_driver_library(exam->backend, library->name);
	return false;
}

/* No experiment can unload a library that /etc/ld.so.preload names. */
static void check_machine_preloads(const struct exam *exam)
{
	const struct survey *survey = exam->survey;

	if (!survey->driver.answer.gpus.count || !exam->runtime->adapter.path)
		return;
	FOR_EACH(name, survey->environment.machine_preloads) {
		const struct library *library = chain_find(&exam->runtime->chain, path_name(*name));

		if (library && defines_driver_function(exam, library))
			exam_fail(exam,
				  advice_command(exam->pool, "sed -i %s " PRELOAD_FILE,
						 text_format(exam->pool, "s:%s::", *name), NULL),
				  "%s, which " PRELOAD_FILE " names, gets the adapter's calls in "
				  "place of %s, and the adapter does not start",
				  library->path, survey->driver.soname);
	}
}

void check_interference(const struct exam *exam)
{
	const struct experiments *tried = &exam->survey->experiments;

	/* An earlier failure says more, as for a preloaded library that is too old. */
	if (findings_failed(*exam->findings))
		return;
	if (tried->interfering.count)
		exam_fail(exam, unset(exam, tried->interfering),
			  "%s comes between the adapter and %s: with it no GPU starts, and without "
			  "it %zu",
			  settings(exam, tried->interfering), driver_of(exam->backend)->title,
			  tried->gpus);
	else
		check_machine_preloads(exam);
}

/* The directories besides the runtime's own that the adapter needs on the library path. */
static struct names further_directories(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;
	struct linker bare = *exam->shell;
	struct names needed = { 0 };

	bare.library_path = (struct names){ 0 };
	names_add(pool, &bare.library_path, runtime->oneapi.library_directory);
	names_extend(pool, &bare.library_path, exam->shell->library_path);
	FOR_EACH(library, runtime->chain) {
		if (!library->path || !library->needed_by)
			continue;

		const struct library *user =
			chain_find(&runtime->chain, path_name(library->needed_by));

		if (!linker_find(pool, &bare, user, library->name))
			names_add_once(pool, &needed, path_parent(pool, library->path));
	}
	return needed;
}

void check_environment(const struct exam *exam)
{
	struct pool *pool = exam->pool;
	const struct runtime *runtime = exam->runtime;

	if (runtime->selected_by >= SELECTED_BY_LIBRARY_PATH || exam->root)
		return;
	if (runtime->oneapi.layout == ONEAPI_FLAT && runtime->origin.kind != ORIGIN_PREFIX)
		return;

	struct names further = further_directories(exam);
	const char *remedy = remedy_load_runtime(exam, runtime);

	if (further.count && path_is_directory(path_join(pool, runtime->oneapi.root, "easybuild")))
		exam_fail(
			exam, remedy,
			"the adapter needs %s on the library path, which EasyBuild's module of %s "
			"leaves out",
			names_join(pool, further, " and "), runtime->title);
	else if (further.count)
		exam_note(
			exam, remedy,
			"%s is not on this shell's library path; it was checked as if it were, and "
			"%s too, without which there is no GPU",
			runtime->title, names_join(pool, further, " and "));
	else
		exam_note(exam, remedy,
			  "%s is not on this shell's library path; it was checked as if it were",
			  runtime->title);
}
