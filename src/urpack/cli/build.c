#include "urpack/builder/build.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "urpack/builder/source_review.h"
#include "urpack/cli/commands.h"
#include "urpack/cli/output_options.h"

static const struct option_spec build_options[] = {
	INPUTS_COMPILE_OPTIONS,
	{ "no-unity", NULL, "compile each file apart, as upstream does; slower", false },
	{ "debug-symbols", NULL, "also make a package of debug symbols", false },
	{ "also-others", NULL, "with no oneAPI in sight, also try each other release", false },
	{ "also-newest", NULL, "likewise, but only the newest", false },
	{ "dry-run", NULL, "print the plan; needs no network and no toolkit", false },
	{ 0 },
};

static void print_names(const char *label, struct names names)
{
	AUTO_POOL struct pool pool = { 0 };

	if (names.count)
		printf("  %-10s %s\n", label, names_join(&pool, names, ", "));
}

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
	AUTO_POOL struct pool pool = { 0 };
	const json_t *lacking = json_object_get(plan, "mends_lacking"), *mend;
	struct names lacking_names = { 0 };
	size_t index;

	puts(json_get_text(plan, "package"));
	for (size_t i = 0; i < COUNT(rows); i++)
		if (json_get_text(plan, rows[i][0]))
			printf("  %-10s %s\n", rows[i][1], json_get_text(plan, rows[i][0]));
	print_names("patches", json_get_names(&pool, plan, "patches"));
	print_names("mends", json_get_names(&pool, plan, "mends"));
	json_array_foreach(lacking, index, mend)
		names_add(&pool, &lacking_names, json_get_text(mend, "name"));
	print_names("lacks", lacking_names);
	if (!lacking)
		printf("  %-10s the source is not here yet, so no mend was tried on it\n", "");
}

/* A machine that can build the default release must not fail for another. */
static void leave_out(const struct release *release, const struct error *err)
{
	log_warning("leaving out oneAPI %s: %s\n  'urpack build --oneapi %s' builds it alone%s%s",
		    release->version, err->cause, release->version, *err->remedy ? "; " : "",
		    err->remedy);
}

/* Adds the plan to `items`. Where the source is on this machine, it is judged as a build would. */
static bool describe_plan(struct pool *pool, const struct build_options *options,
			  const struct plan *plan, json_t *items, struct error *err)
{
	json_t *item = json_keep(pool, plan_json(options, plan));
	struct source_review review;
	struct names chosen = { 0 };

	if (source_review_is_local(&options->cache, plan)) {
		if (!source_review_run(pool, options, plan, &review, err))
			return false;
		FOR_EACH(mend, review.mending.chosen)
			names_add(pool, &chosen, mend->name);
		json_object_set_new(item, "mends", json_names(chosen));
		json_object_set_new(item, "mends_lacking",
				    lacking_mends_json(review.mending.lacking));
	}
	json_array_append(items, item);
	return true;
}

static bool dry_run(struct pool *pool, const struct arguments *args, struct build_options *options,
		    const struct output *output, struct plans plans, struct plans optional,
		    struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	struct output_files files = { 0 };

	options->cache.offline = true;
	if (!cache_keep_nothing(pool, &options->cache, err))
		return false;
	FOR_EACH(plan, plans)
		if (!describe_plan(pool, options, plan, items, err))
			return false;
	FOR_EACH(plan, optional) {
		if (describe_plan(pool, options, plan, items, err))
			LIST_ADD(pool, plans, *plan);
		else
			leave_out(plan->item.release, err);
	}
	FOR_EACH(plan, plans)
		if (!output_plan(pool, output, &options->manifest->package, plan->item,
				 arch_named("x86_64"), options->debug_symbols, &files, err))
			return false;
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

static bool build(struct pool *pool, const struct arguments *args,
		  const struct build_options *options, struct output *output, struct plans plans,
		  struct plans optional, struct error *err)
{
	json_t *items = json_keep(pool, json_array());
	struct output_files files = { 0 };
	struct names served = { 0 };
	struct built *results;

	if (!build_all(pool, options, plans, &results, err))
		return false;
	if (output->options.node_program &&
	    !node_program_for_plans(pool, options, plans, &output->options.node_program, err))
		return false;
	for (size_t i = 0; i < plans.count; i++)
		if (!write_packages(pool, options, output, &results[i], items, &files, err))
			return false;
	names_add(pool, &served, plans.items[0].item.release->version);
	FOR_EACH(plan, optional) {
		if (!build_all(pool, options, (struct plans){ plan, 1 }, &results, err)) {
			leave_out(plan->item.release, err);
			continue;
		}
		if (!write_packages(pool, options, output, results, items, &files, err))
			return false;
		names_add(pool, &served, plan->item.release->version);
	}
	output_print(args, items, files);
	if (optional.count)
		log_step("the packages in %s are for oneAPI %s", output->directory,
			 names_join(pool, names_sorted(pool, served), ", "));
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

/* What --also-others or --also-newest adds. */
static struct plans plan_optional(struct pool *pool, const struct arguments *args,
				  const struct selection *selection,
				  const struct build_options *options)
{
	struct items others = selection_others(pool, selection);
	const char *option = option_of_one_release(options);
	bool every = arguments_has(args, "also-others");
	struct plans plans = { 0 };

	if (!others.count || !(every || arguments_has(args, "also-newest")))
		return plans;
	if (option) {
		log_step("%s applies to one release, so only oneAPI %s is built", option,
			 selection->items.items[0].release->version);
		return plans;
	}
	for (size_t i = every ? 0 : others.count - 1; i < others.count; i++) {
		struct error err;
		struct plan plan;

		if (plan_make(pool, options, others.items[i], NULL, &plan, &err))
			LIST_ADD(pool, plans, plan);
		else
			leave_out(others.items[i].release, &err);
	}
	return plans;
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

	struct plans optional = plan_optional(pool, args, &selection, &options);

	if (arguments_has(args, "dry-run"))
		return dry_run(pool, args, &options, &output, plans, optional, err);
	return build(pool, args, &options, &output, plans, optional, err);
}

const struct command build_command = {
	.name = "build",
	.summary = "Fetch, build and audit the adapter, and write its packages",
	.options = { manifest_options, selection_options, input_options, build_options,
		     output_options },
	.run = run,
};
