#include "urpack/builder/build.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "urpack/cli/commands.h"
#include "urpack/cli/output_options.h"

static const struct option_spec build_options[] = {
	INPUTS_COMPILE_OPTIONS,
	{ "no-unity", NULL, "compile each file apart, as upstream does; slower", false },
	{ "debug-symbols", NULL, "also make a package of debug symbols", false },
	{ "also-newest", NULL, "with no oneAPI in sight, also try the newest release", false },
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

static bool write_packages(struct pool *pool, const struct build_options *options,
			   const struct output *output, const struct built *built, json_t *items,
			   struct output_files *files, struct error *err)
{
	if (!output_write(pool, output, &options->manifest->package, &built->artifact, files, err))
		return false;
	inputs_print_pin(built->pin);
	json_array_append_new(items, json_pack("{so sb so}", "provenance",
					       artifact_provenance(&built->artifact), "cached",
					       built->reused, "pin",
					       built->pin ? json_incref(built->pin) : json_null()));
	return true;
}

/* A machine that can build the default release must not fail for the newest. */
static void leave_out(const struct release *release, const struct error *err)
{
	log_warning("leaving out oneAPI %s: %s\n  'urpack build --oneapi %s' builds it alone%s%s",
		    release->version, err->cause, release->version, *err->remedy ? "; " : "",
		    err->remedy);
}

/* `newest` may be NULL. */
static bool build(struct pool *pool, const struct arguments *args,
		  const struct build_options *options, struct output *output, struct plans plans,
		  struct plan *newest, struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	struct output_files files = { 0 };
	struct built *results;

	if (!build_all(pool, options, plans, &results, err))
		return false;
	if (output->options.node_program &&
	    !node_program_for_plans(pool, options, plans, &output->options.node_program, err))
		return false;
	for (size_t i = 0; i < plans.count; i++)
		if (!write_packages(pool, options, output, &results[i], items, &files, err))
			return false;
	if (newest && !build_all(pool, options, (struct plans){ newest, 1 }, &results, err))
		leave_out(newest->item.release, err);
	else if (newest && !write_packages(pool, options, output, results, items, &files, err))
		return false;
	output_print(args, items, files);
	return true;
}

/* The option that ties the run to one release, or NULL. */
static const char *option_of_one_release(const struct build_options *options)
{
	if (options->source)
		return "--source";
	if (options->umf && !text_equal(options->umf, SDK_PINNED))
		return "--umf";
	return options->patches.count ? "--patch" : NULL;
}

/* What --also-newest adds, or NULL. */
static struct plan *plan_newest(struct pool *pool, const struct selection *selection,
				const struct build_options *options)
{
	const struct item *chosen = selection->items.items;
	struct item item = { .backend = chosen->backend, .release = selection_newest(selection) };
	struct plan *plan = pool_alloc(pool, sizeof(*plan));
	const char *option = option_of_one_release(options);
	struct error err;

	if (!item.release || item.release == chosen->release)
		return NULL;
	if (option) {
		log_step("building oneAPI %s alone, as %s is of one release",
			 chosen->release->version, option);
		return NULL;
	}
	if (plan_make(pool, options, item, NULL, plan, &err))
		return plan;
	leave_out(item.release, &err);
	return NULL;
}

static void mention_other_releases(struct pool *pool, const struct selection *selection)
{
	const char *chosen = selection->items.items[0].release->version;
	struct names others = { 0 };

	FOR_EACH(oneapi, selection->installed)
		if (oneapi->version && !text_equal(oneapi->version, chosen))
			names_add_once(pool, &others, oneapi->version);
	if (selection->by_default && others.count)
		log_step("building for oneAPI %s; --oneapi chooses another (also installed: %s)",
			 chosen, names_join(pool, others, ", "));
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
	mention_other_releases(pool, &selection);

	struct plan *newest =
		arguments_has(args, "also-newest") ? plan_newest(pool, &selection, &options) : NULL;

	if (!arguments_has(args, "dry-run"))
		return build(pool, args, &options, &output, plans, newest, err);
	if (newest)
		LIST_ADD(pool, plans, *newest);
	return dry_run(pool, args, &options, &output, plans, err);
}

const struct command build_command = {
	.name = "build",
	.summary = "Fetch, build and audit the adapter, and write its packages",
	.options = { manifest_options, selection_options, input_options, build_options,
		     output_options },
	.run = run,
};
