#include "urpack/builder/build.h"
#include "lib/model/provenance.h"
#include "urpack/cli/commands.h"
#include "urpack/cli/output_options.h"

static const struct option_spec build_options[] = {
	INPUTS_COMPILE_OPTIONS,
	{ "no-unity", NULL, "compile each file apart, as upstream does; slower", false },
	{ "debug-symbols", NULL, "also make a package of debug symbols", false },
	{ "dry-run", NULL, "print the plan; needs no network and no toolkit", false },
	{ 0 },
};

static void print_plan(const json_t *plan)
{
	static const char *const rows[][2] = {
		{ "oneapi_version", "release" },
		{ "source", "source" },
		{ "tag", "tag" },
		{ "commit", "commit" },
		{ "toolchain", "toolchain" },
		{ "sdk", "SDK" },
		{ "umf", "UMF" },
		{ "oneapi", "oneAPI" },
		{ "tracing", "tracing" },
	};
	static const char *const lists[] = { "patches", "mends" };
	AUTO_POOL struct pool pool = { 0 };

	puts(json_get_text(plan, "package"));
	for (size_t i = 0; i < COUNT(rows); i++)
		if (json_get_text(plan, rows[i][0]))
			printf("  %-10s %s\n", rows[i][1], json_get_text(plan, rows[i][0]));
	for (size_t i = 0; i < COUNT(lists); i++) {
		struct names names = json_get_names(&pool, plan, lists[i]);

		if (names.count)
			printf("  %-10s %s\n", lists[i], names_join(&pool, names, ", "));
	}
}

static bool dry_run(struct pool *pool, const struct arguments *args,
		    const struct build_options *options, const struct output *output,
		    struct plans plans, struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	struct output_files files = { 0 };

	FOR_EACH(plan, plans) {
		json_array_append_new(items, plan_json(options, plan));
		if (!output_plan(pool, output, &options->manifest->package, plan->item,
				 arch_named("x86_64"), options->debug_symbols, &files, err))
			return false;
	}
	if (arguments_has(args, "json")) {
		json_print(output_result(items, files));
		return true;
	}
	for (size_t i = 0; i < plans.count; i++)
		print_plan(json_array_get(items, i));
	FOR_EACH(file, files)
		printf("would write %s\n", file->path);
	return true;
}

static bool build(struct pool *pool, const struct arguments *args,
		  const struct build_options *options, struct output *output, struct plans plans,
		  struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	struct output_files files = { 0 };
	struct built *results;

	if (!build_all(pool, options, plans, &results, err))
		return false;
	if (output->options.node_program &&
	    !node_program_for_plans(pool, options, plans, &output->options.node_program, err))
		return false;
	for (const struct built *one = results; one < results + plans.count; one++) {
		if (!output_write(pool, output, &options->manifest->package, &one->artifact, &files,
				  err))
			return false;
		inputs_print_pin(one->pin);
		json_array_append_new(
			items, json_pack("{so sb so}", "provenance",
					 artifact_provenance(&one->artifact), "cached", one->reused,
					 "pin", one->pin ? json_incref(one->pin) : json_null()));
	}
	output_print(args, items, files);
	return true;
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct build_options options;
	struct selection selection;
	struct plans plans;
	struct output output;

	(void)status;
	if (!inputs_read(pool, args, &selection, &options, err) ||
	    !output_read(pool, args, &output, err) ||
	    !inputs_plan(pool, args, &selection, &options, &plans, err))
		return false;
	if (arguments_has(args, "dry-run"))
		return dry_run(pool, args, &options, &output, plans, err);
	return build(pool, args, &options, &output, plans, err);
}

const struct command build_command = {
	.name = "build",
	.summary = "Fetch, build and audit the adapter, and write its packages",
	.options = { manifest_options, selection_options, input_options, build_options,
		     output_options },
	.run = run,
};
