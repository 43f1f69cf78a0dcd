#include "urpack/update/update.h"

#include "lib/base/template.h"
#include "lib/model/schema.h"
#include "urpack/cli/commands.h"

static const struct option_spec update_options[] = {
	{ "manifest", "FILE", "default: ./manifest.json, which is made if it is missing", false },
	{ "oneapi", "YYYY.N", "this release alone; one that the manifest lacks is added", false },
	{ "tag", "TAG", "with --oneapi: the tag to pin; default: the newest of its series", false },
	{ "accept", "COMMIT", "pin a tag that has moved to this commit", true },
	{ "dry-run", NULL, "say what would change, and write nothing", false },
	{ 0 },
};

static bool read_options(struct pool *pool, const struct arguments *args,
			 struct update_options *options, struct error *err)
{
	const char *path = arguments_value(args, "manifest");
	const char *version = arguments_value(args, "oneapi");

	*options = (struct update_options){
		.path = path ? path : "manifest.json",
		.creates = !path,
		.dry_run = arguments_has(args, "dry-run"),
		.request = { .version = version ? schema_oneapi_version(pool, version) : NULL,
			     .tag = arguments_value(args, "tag"),
			     .accepted = arguments_all(pool, args, "accept") },
	};
	if (version && !options->request.version)
		return fail_usage(err, "write it as 2025.3 is written",
				  "'%s' is not a oneAPI release", version);
	if (options->request.tag && !version)
		return fail_usage(err, "add --oneapi YYYY.N",
				  "--tag needs the tag's oneAPI release");
	return true;
}

static void print_change(const struct pin_change *change)
{
	printf("oneAPI %s: ", change->version);
	if (change->state == PIN_SKIPPED) {
		printf("skipped: %s\n", change->reason);
		return;
	}
	printf("%s (%.12s)", change->tag->name, change->tag->commit);
	if (change->state == PIN_CURRENT)
		puts(", as before");
	else if (change->state == PIN_ADDED)
		puts(", a new release");
	else if (change->release->commit)
		printf(", was %s (%.12s)\n", change->release->tag ?: "a commit",
		       change->release->commit);
	else
		printf(", was %s with no commit\n", change->release->tag ?: "a source");
}

static void print_result(struct pool *pool, const struct update_options *options,
			 const struct update_result *result)
{
	const char *manifest = options->creates ? ""
						: text_format(pool, " --manifest %s",
							      shell_word(pool, options->path));

	FOR_EACH(change, result->pins.changes)
		print_change(change);
	FOR_EACH(note, result->notes)
		puts(*note);
	FOR_EACH(later, result->pins.later)
		printf("%s is of a later release, likely oneAPI %s. If its release notes agree:\n"
		       "  urpack update%s --oneapi %s --tag %s\n",
		       later->tag->name, later->version, manifest, later->version,
		       later->tag->name);
	if (!result->changed)
		printf("%s: nothing to change\n", options->path);
	else
		printf("%s: %s\n", options->path, options->dry_run ? "would change" : "written");
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct update_options options;
	struct update_result result;

	(void)status;
	if (!read_options(pool, args, &options, err) || !update_run(pool, &options, &result, err))
		return false;
	if (arguments_has(args, "json"))
		json_print(update_json(&options, &result));
	else
		print_result(pool, &options, &result);
	return true;
}

const struct command update_command = {
	.name = "update",
	.summary = "Pin the source's newer tags in the manifest",
	.options = { update_options },
	.run = run,
};
