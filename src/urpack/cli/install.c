#include "urpack/install/install.h"

#include "lib/base/text.h"
#include "lib/model/schema.h"
#include "node/doctor/report/report.h"
#include "urpack/cli/commands.h"

static const struct option_spec own_options[] = {
	{ "prefix", "DIR", "leave oneAPI alone: make a tree with env.sh and modulefiles", false },
	{ "uninstall", NULL, "the same as urpack uninstall", false },
	{ "force", NULL, "replace a newer build, or set another adapter aside", false },
	{ "dry-run", NULL, "say what would be done; builds nothing", false },
	INPUTS_COMPILE_OPTIONS,
	{ 0 },
};

static const struct option_spec uninstall_options[] = {
	{ "oneapi-root", "DIR", "look here (default: the runtime in use)", false },
	{ "prefix", "DIR", "remove the tree that install --prefix made", false },
	{ "oneapi", "YYYY.N", "only the adapter of this release", false },
	{ "backend", "NAME", "only the adapter of this backend", false },
	{ "dry-run", NULL, "say what would be done", false },
	{ 0 },
};

static void print_lines(struct names lines)
{
	FOR_EACH(line, lines)
		puts(*line);
}

static struct install_options read_options(const struct arguments *args)
{
	return (struct install_options){ .prefix = arguments_value(args, "prefix"),
					 .force = arguments_has(args, "force"),
					 .dry_run = arguments_has(args, "dry-run") };
}

static bool uninstall(struct pool *pool, const struct arguments *args, enum exit_status *status,
		      struct error *err)
{
	const struct install_options options = read_options(args);
	const char *backend = arguments_value(args, "backend");
	const char *release = arguments_value(args, "oneapi");
	struct uninstall_scope scope = { .root = arguments_value(args, "oneapi-root") };
	struct manifest manifest;
	struct names messages;

	(void)status;
	if (release && !text_equal(release, SELECTION_ALL)) {
		scope.release = schema_oneapi_version(pool, release);
		if (!scope.release)
			return fail_usage(err, "write it as 2025.3", "'%s' is no release", release);
	}
	if (backend && !backend_find(backend, &scope.backend, err)) {
		err->usage = true;
		return false;
	}
	if (!selection_manifest(pool, args, &manifest, err) ||
	    !uninstall_adapters(pool, &manifest, scope, &options, &messages, err))
		return false;
	if (arguments_has(args, "json"))
		json_print(json_pack("{so}", "messages", json_names(messages)));
	else
		print_lines(messages);
	return true;
}

static void print_result(const struct arguments *args, const struct build_options *build,
			 const struct plan *plan, const struct installation *done)
{
	if (arguments_has(args, "json")) {
		json_print(json_pack(
			"{so so so so so}", "plan", plan_json(build, plan), "library_directory",
			json_text(plan->request.oneapi->library_directory), "prefix",
			json_text(arguments_value(args, "prefix")), "messages",
			json_names(done->messages), "doctor",
			done->survey ? report_json(done->survey, &done->diagnosis) : json_null()));
		return;
	}
	print_lines(done->messages);
	if (done->survey) {
		putchar('\n');
		report_print(done->survey, &done->diagnosis);
	}
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	const struct install_options options = read_options(args);
	struct installation done;
	struct build_options build;
	struct selection selection;
	struct plans plans;

	if (arguments_has(args, "uninstall"))
		return uninstall(pool, args, status, err);
	if (text_matches(arguments_value(args, "oneapi") ?: "", "^" SELECTION_ALL "$|,"))
		return fail_usage(err, "run it once for each release",
				  "install serves one runtime");
	if (!inputs_read(pool, args, &selection, &build, err) ||
	    !target_choose(pool, arguments_has(args, "oneapi"), arguments_has(args, "oneapi-root"),
			   &selection, err) ||
	    !target_check_access(pool, &selection, options.prefix, err) ||
	    !inputs_plan(pool, args, &selection, &build, &plans, err) ||
	    !install_adapter(pool, &build, plans.items, &options, &done, err))
		return false;
	if (done.built)
		inputs_print_pin(done.built->pin);
	print_result(args, &build, plans.items, &done);
	if (done.survey && diagnosis_failed(&done.diagnosis))
		*status = EXIT_FAILED;
	else if (done.survey && done.diagnosis.run.kind == ANSWER_NO_GPU)
		*status = EXIT_NO_GPU;
	return true;
}

const struct command install_command = {
	.name = "install",
	.summary = "Build the adapter for the runtime in use and place it, with no package",
	.options = { manifest_options, selection_options, input_options, own_options },
	.run = run,
};

const struct command uninstall_command = {
	.name = "uninstall",
	.summary = "Remove an adapter that install or the shell installer placed",
	.options = { manifest_options, uninstall_options },
	.run = uninstall,
};
