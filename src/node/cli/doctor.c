#include "lib/base/path.h"
#include "node/cli/commands.h"
#include "node/doctor/report/report.h"

enum {
	LONGEST_TIME_LIMIT = 3600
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
	if (!(*backend)->driver)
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
	if (!request->live && arguments_has(args, "run"))
		return fail_usage(err, "leave out one of them", "--run cannot go with %s",
				  root ? "--root" : "--static");
	if (root && !path_is_directory(root))
		return fail(err, "name the top directory of an image", "%s is not a directory",
			    root);
	return read_backend(arguments_value(args, "backend"), &request->backend, err) &&
	       arguments_number(args, "timeout", LONGEST_TIME_LIMIT, &request->time_limit, err);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct survey_request request;
	struct diagnosis diagnosis;
	struct manifest manifest;

	/* Not ./manifest.json: a health check is to say the same in every directory. */
	if (!read_request(pool, args, &request, err) ||
	    !manifest_load(pool, arguments_value(args, "manifest"), &manifest, err))
		return false;
	request.manifest = &manifest;

	const struct survey *survey = survey_take(pool, &request);

	if (!diagnose(pool, survey, arguments_has(args, "run"), &diagnosis, err))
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
	.summary = "Say whether SYCL can run on this machine's GPUs, and if not, why",
	.options = { options },
	.run = run,
};
