#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "lib/base/path.h"
#include "node/cli/commands.h"
#include "node/doctor/report/report.h"

enum {
	LONGEST_TIME_LIMIT = 3600,
	MOST_GPUS = 1024,
	/* Children are stopped this long before the deadline, to leave time for the report. */
	REPORT_SECONDS = 2
};

static const struct option_spec options[] = {
	{ "oneapi-root", "DIR", "look only at this root, compiler/YYYY.N directory or prefix",
	  false },
	{ "backend", "NAME", "default: the one that has an adapter and GPUs here", false },
	{ "static", NULL, "read files only: load no driver and no adapter", false },
	{ "root", "DIR", "examine the image in DIR; implies --static", false },
	{ "run", NULL, "also compile a small kernel and run it on each GPU", false },
	{ "library-path", "DIR:...", "examine this in place of LD_LIBRARY_PATH", false },
	{ "timeout", "SECONDS", "for each child that loads the driver; default: 60", false },
	{ "deadline", "SECONDS", "for the whole run; default: none", false },
	{ "expect-gpus", "N", "fail unless this many GPUs work", false },
	{ "manifest", "FILE", "for its oneAPI roots and package name; default: the built-in one",
	  false },
	{ 0 },
};

static bool read_backend(const char *name, const struct backend **backend, struct error *err)
{
	if (!name)
		return true;
	if (!backend_find(name, backend, err)) {
		err->usage = true;
		return false;
	}
	if (!driver_of(*backend))
		return fail_usage(err, "leave out --backend; sycl-ls lists those devices",
				  "doctor cannot examine %s", (*backend)->devices);
	return true;
}

static bool read_request(struct pool *pool, const struct arguments *args,
			 struct survey_request *request, struct error *err)
{
	const char *root = arguments_value(args, "root");

	*request = (struct survey_request){
		.system_root = root ? path_real(pool, root) : NULL,
		.oneapi_root = arguments_value(args, "oneapi-root"),
		.library_path = arguments_value(args, "library-path"),
		.live = !root && !arguments_has(args, "static"),
		.time_limit = PROBE_SECONDS_DEFAULT,
	};
	if (!request->live && (arguments_has(args, "run") || arguments_has(args, "expect-gpus")))
		return fail_usage(err, "leave out one of them", "%s cannot go with %s",
				  arguments_has(args, "run") ? "--run" : "--expect-gpus",
				  root ? "--root" : "--static");
	if (root && !path_is_directory(root))
		return fail(err, "name the top directory of an image", "%s is not a directory",
			    root);
	return read_backend(arguments_value(args, "backend"), &request->backend, err) &&
	       arguments_number(args, "expect-gpus", MOST_GPUS, &request->expected_gpus, err) &&
	       arguments_number(args, "timeout", LONGEST_TIME_LIMIT, &request->time_limit, err);
}

/* Ends the run at its deadline, even if a file system hangs or a child cannot be killed. */
struct watchdog {
	unsigned seconds; /* 0: there is none */
	bool as_json;
	pthread_t thread;
	sem_t finished;
};

static void *watch(void *data)
{
	const char *remedy =
		"look for a driver or a file system that hangs, or give a longer --deadline";
	struct watchdog *watchdog = data;
	struct timespec end;
	char cause[64];

	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_sec += watchdog->seconds;
	if (TEMP_FAILURE_RETRY(sem_timedwait(&watchdog->finished, &end)) == 0)
		return NULL;
	snprintf(cause, sizeof(cause), "doctor did not finish in %u s", watchdog->seconds);
	if (watchdog->as_json) {
		json_t *report = report_json_start("failed");

		json_object_set_new(report, "error",
				    json_pack("{ss ss}", "cause", cause, "remedy", remedy));
		json_print(report);
	} else {
		printf("failure: %s\n  fix: %s\n", cause, remedy);
	}
	fflush(stdout);
	_exit(EXIT_FAILED);
}

static bool watchdog_start(const struct arguments *args, struct watchdog *watchdog,
			   struct error *err)
{
	*watchdog = (struct watchdog){ .as_json = arguments_has(args, "json") };
	if (!arguments_number(args, "deadline", LONGEST_TIME_LIMIT, &watchdog->seconds, err))
		return false;
	sem_init(&watchdog->finished, 0, 0);
	if (watchdog->seconds && pthread_create(&watchdog->thread, NULL, watch, watchdog) != 0)
		return fail(err, "raise the limit on processes (ulimit -u)",
			    "cannot start a thread for --deadline");
	return true;
}

static void watchdog_stop(struct watchdog *watchdog)
{
	if (!watchdog->seconds)
		return;
	sem_post(&watchdog->finished);
	pthread_join(watchdog->thread, NULL);
}

static bool examine(struct pool *pool, const struct arguments *args, unsigned deadline,
		    const struct survey **survey, struct diagnosis *diagnosis, struct error *err)
{
	struct manifest *manifest = pool_alloc(pool, sizeof(*manifest));
	struct program *program = pool_alloc(pool, sizeof(*program));
	struct survey_request request;

	/* Not ./manifest.json: a health check is to say the same in every directory. */
	if (!read_request(pool, args, &request, err) ||
	    !manifest_load(pool, arguments_value(args, "manifest"), manifest, err))
		return false;
	request.manifest = manifest;
	if (deadline > REPORT_SECONDS + 1)
		request.deadline = probe_deadline_in(deadline - REPORT_SECONDS);
	if (args->operand) {
		struct environment environment =
			environment_read(pool, request.system_root, request.library_path);

		if (!program_read(pool, &environment.linker, args->operand, program, err))
			return false;
		request.program = program;
	}
	*survey = survey_take(pool, &request);
	return diagnose(pool, *survey, arguments_has(args, "run"), diagnosis, err);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	const struct survey *survey;
	struct diagnosis diagnosis;
	struct watchdog watchdog;

	if (!watchdog_start(args, &watchdog, err))
		return false;

	bool examined = examine(pool, args, watchdog.seconds, &survey, &diagnosis, err);

	watchdog_stop(&watchdog);
	if (!examined)
		return false;
	if (arguments_has(args, "json"))
		json_print(report_json(survey, &diagnosis));
	else
		report_print(survey, &diagnosis);
	if (diagnosis_failed(&diagnosis))
		*status = EXIT_FAILED;
	else if (diagnosis.run.kind == ANSWER_NO_GPU)
		*status = EXIT_NO_GPU;
	return true;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary =
		"Say whether SYCL, or one program, can run on this machine's GPUs, and if not, why",
	.operand = "[PROGRAM]",
	.options = { options },
	.run = run,
};
