/* Variables that hide a GPU from a correct installation. */
#include <stdlib.h>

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

void check_local_memory(const struct exam *exam)
{
	for (const char *const *name = exam->backend->driver->local_memory_variables; *name;
	     name++) {
		const char *value = survey_variable(exam->survey, *name);

		if (!value)
			continue;
		if (strtol(value, NULL, 10) <= 0)
			exam_fail(exam, text_format(exam->pool, "unset %s", *name),
				  "%s='%s' is not a positive number, so the adapter gives up on "
				  "every GPU",
				  *name, value);
		return;
	}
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

void check_visible_devices(const struct exam *exam)
{
	const struct experiments *tried = &exam->survey->experiments;

	if (tried->hiding.count)
		exam_fail(exam,
			  survey_variable(exam->survey, "SLURM_JOB_ID")
				  ? "ask Slurm for a GPU, as with --gpus=1"
				  : unset(exam, tried->hiding),
			  "%s hides every GPU; without it %s has %zu",
			  settings(exam, tried->hiding), exam->backend->driver->title, tried->gpus);
}

static bool defines_driver_function(const struct exam *exam, const struct library *library)
{
	FOR_EACH(name, library->elf.exports)
		if (text_matches(*name, exam->backend->driver_symbols))
			return !backend_is_driver_library(exam->backend, library->name);
	return false;
}

/* No experiment can take away what every program of the machine preloads. */
static void check_machine_preloads(const struct exam *exam)
{
	const struct survey *survey = exam->survey;

	if (!survey->driver.answer.gpus.count || !exam->runtime->adapter.path)
		return;
	FOR_EACH(name, survey->environment.machine_preloads) {
		const struct library *library = chain_find(&exam->runtime->chain, path_name(*name));

		if (library && defines_driver_function(exam, library))
			exam_fail(exam,
				  text_format(exam->pool, "take %s out of " PRELOAD_FILE, *name),
				  "%s, which " PRELOAD_FILE " names, gets the adapter's calls in "
				  "place of %s, and the adapter does not start",
				  library->path, survey->driver.soname);
	}
}

void check_interference(const struct exam *exam)
{
	const struct experiments *tried = &exam->survey->experiments;

	/* A preloaded library that is too old, for one, has a finding that says more. */
	if (findings_failed(*exam->findings))
		return;
	if (tried->interfering.count)
		exam_fail(exam, unset(exam, tried->interfering),
			  "%s comes between the adapter and %s: with it no GPU starts, and without "
			  "it "
			  "%zu",
			  settings(exam, tried->interfering), exam->backend->driver->title,
			  tried->gpus);
	else
		check_machine_preloads(exam);
}

void check_environment(const struct exam *exam)
{
	const struct oneapi *oneapi = &exam->runtime->oneapi;

	if (exam->runtime->active || exam->root || oneapi->layout == ONEAPI_FLAT)
		return;

	const char *setvars = path_join(exam->pool, oneapi->root, "setvars.sh");

	exam_note(exam,
		  path_is_file(setvars) ? advice_command(exam->pool, ". %s", setvars, NULL)
					: advice_append_directories(
						  exam->pool, exam->shell,
						  oneapi_library_path(exam->pool, NULL, oneapi)),
		  "%s is not on this shell's library path; it was checked as if it were",
		  exam->runtime->title);
}
