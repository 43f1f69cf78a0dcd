#include "node/doctor/compile/trial.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	COMPILE_SECONDS = 600
};

static const char *fault_of(struct pool *pool, const char *subject, const struct process *process,
			    const struct process_result *result)
{
	const char *mishap = probe_mishap(pool, result, process->time_limit);
	const char *said = probe_gist(pool, result->errors, NULL);

	return mishap ? text_format(pool, "%s %s%s%s", subject, mishap, *said ? ": " : "", said)
		      : NULL;
}

static bool compile(struct pool *pool, const struct survey *survey, struct choice choice,
		    const char *directory, struct trial *trial, struct error *err)
{
	struct process process = { .directory = directory, .time_limit = COMPILE_SECONDS };
	struct process_result result;

	if (!file_write(path_join(pool, directory, "kernel.cpp"), 0644,
			text_bytes(asset_text("src/node/doctor/compile/kernel.cpp")), err) ||
	    !choice_wrap(pool, &choice, directory, err))
		return false;
	names_add(pool, &process.argv, survey->compiler);
	names_extend(pool, &process.argv, choices_flags(pool, (struct choices){ &choice, 1 }));
	names_add(pool, &process.argv,
		  text_format(pool, "-DBACKEND=ext_oneapi_%s", survey->backend->name));
	names_add_all(pool, &process.argv, "kernel.cpp", "-o", "kernel", NULL);
	names_extend(pool, &process.environment, survey->probe.environment);
	names_add(pool, &process.environment, text_format(pool, "TMPDIR=%s", directory));
	log_step("compiling a kernel for %s with %s", names_join(pool, choice.aim.targets, ", "),
		 survey->compiler);
	if (!process_run(pool, &process, &result, err))
		return false;
	trial->fault = fault_of(pool, survey->compiler, &process, &result);
	if (!trial->fault && !path_is_file(path_join(pool, directory, "kernel")))
		trial->fault = text_format(pool, "%s made no program", survey->compiler);
	trial->compiled = !trial->fault;
	return true;
}

static bool execute(struct pool *pool, const struct survey *survey, const char *directory,
		    struct trial *trial, struct error *err)
{
	struct process process = { .directory = directory, .time_limit = survey->probe.time_limit };
	struct process_result result;
	struct names wrong = { 0 };

	names_add(pool, &process.argv, path_join(pool, directory, "kernel"));
	process.environment =
		driver_probe_options(pool, survey->backend, survey->probe).environment;
	if (!process_run(pool, &process, &result, err))
		return fail(err, "set TMPDIR to a directory where programs may run",
			    "cannot start the program that was compiled in %s", directory);

	struct names lines = names_split(pool, result.output, "\n");

	FOR_EACH(line, lines) {
		trial->right += text_starts(*line, "right: ");
		if (text_starts(*line, "wrong: "))
			names_add(pool, &wrong, *line + strlen("wrong: "));
	}
	trial->fault = wrong.count ? text_format(pool, "the kernel failed on %s",
						 names_join(pool, wrong, "; "))
				   : fault_of(pool, "the kernel's program", &process, &result);
	if (!trial->fault && !trial->right)
		trial->fault = text_format(pool, "the kernel's program found no %s GPU",
					   survey->backend->driver->gpu_vendor);
	return true;
}

bool trial_run(struct pool *pool, const struct survey *survey, struct choice choice,
	       struct trial *trial, struct error *err)
{
	const char *directory;

	*trial = (struct trial){ 0 };
	if (!directory_temporary(pool, "doctor", &directory, err) ||
	    !compile(pool, survey, choice, directory, trial, err))
		return false;
	return !trial->compiled || execute(pool, survey, directory, trial, err);
}
