#include "lib/base/json.h"
#include "lib/base/text.h"
#include "urpack/cli/commands.h"
#include "urpack/repo/publish.h"

static const struct option_spec options[] = {
	{ "output", "SITE", "the site's directory: a new one, or one to add to", false },
	{ "base-url", "URL", "where clients will find the site, which remembers it", false },
	{ "sign-key", "KEY", "a key of your GnuPG home, also remembered; a second is the next key",
	  true },
	{ "passphrase-file", "FILE", "holds the key's passphrase on its first line", false },
	{ "unsigned", NULL, "sign nothing, and tell clients to check nothing", false },
	{ "withdraw", "NAME", "stop serving a file, a package or a oneAPI release", true },
	{ "restore", "NAME", "undo --withdraw", true },
	{ "dry-run", NULL, "print what would change, and what that does to clients", false },
	{ "force", NULL, "publish even what harms clients", false },
	{ "reset-date", NULL,
	  "date the indexes by this clock, after a publish from one that was ahead", false },
	{ 0 },
};

static bool check_usage(const struct publish_request *request, struct error *err)
{
	if (!request->site)
		return fail_usage(err, "see 'urpack repo --help'", "repo needs --output SITE");
	if (request->is_unsigned && (request->key_names.count || request->passphrase_file))
		return fail_usage(err, "drop one of them",
				  "--unsigned does not go with --sign-key or --passphrase-file");
	return true;
}

static const char *signing_text(struct pool *pool, struct site_keys keys)
{
	struct names texts = { 0 };

	FOR_EACH(key, keys)
		names_add(pool, &texts,
			  text_equal(key->fingerprint, key->signs_with)
				  ? key->fingerprint
				  : text_format(pool, "%s (subkey %s)", key->fingerprint,
						key->signs_with));
	if (!texts.count)
		return "unsigned";
	return text_format(pool, "signed by %s", names_join(pool, texts, " and "));
}

static void print_each(const char *verb, struct names paths)
{
	FOR_EACH(path, paths)
		printf("%s %s\n", verb, *path);
}

static void print_result(struct pool *pool, const struct publish_request *request,
			 const struct publish_result *result)
{
	bool dry_run = request->dry_run;

	print_each(dry_run ? "would withdraw" : "withdrew", result->withdrawn);
	print_each(dry_run ? "would restore" : "restored", result->restored);
	print_each(dry_run ? "would sign again as" : "signed again as", result->signed_again);
	print_each(dry_run ? "would add" : "added", result->added);
	print_each("clients:", result->verdict.effects);
	FOR_EACH(harm, result->verdict.harms)
		printf("harm: %s\n", harm->cause);
	printf("%s: %zu files, %zu of them new, %s\n", request->site, result->served,
	       result->added.count, signing_text(pool, result->keys));
	if (dry_run)
		puts("This was a dry run, so the site is unchanged.");
	else
		printf("Serve it at %s/\n", result->base_url);
}

static json_t *result_json(const struct publish_request *request,
			   const struct publish_result *result)
{
	json_t *keys = json_array(), *signed_with = json_array(), *harms = json_array();

	FOR_EACH(key, result->keys) {
		json_array_append_new(keys, json_string(key->fingerprint));
		json_array_append_new(signed_with, json_string(key->signs_with));
	}
	FOR_EACH(harm, result->verdict.harms)
		json_array_append_new(
			harms, json_pack("{ss ss}", "cause", harm->cause, "remedy", harm->remedy));
	return json_pack("{so ss so so so so so so sI so so}", "site", json_text(request->site),
			 "base_url", result->base_url, "keys", keys, "signed_with", signed_with,
			 "added", json_names(result->added), "withdrawn",
			 json_names(result->withdrawn), "restored", json_names(result->restored),
			 "signed_again", json_names(result->signed_again), "files",
			 (json_int_t)result->served, "effects", json_names(result->verdict.effects),
			 "harms", harms);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct manifest manifest;
	struct publish_result result;
	const struct publish_request request = {
		.packages = args->operand,
		.site = arguments_value(args, "output"),
		.base_url = arguments_value(args, "base-url"),
		.key_names = arguments_all(pool, args, "sign-key"),
		.is_unsigned = arguments_has(args, "unsigned"),
		.passphrase_file = arguments_value(args, "passphrase-file"),
		.withdraw = arguments_all(pool, args, "withdraw"),
		.restore = arguments_all(pool, args, "restore"),
		.reset_date = arguments_has(args, "reset-date"),
		.force = arguments_has(args, "force"),
		.dry_run = arguments_has(args, "dry-run"),
		.manifest = &manifest,
	};

	if (!check_usage(&request, err) || !selection_manifest(pool, args, &manifest, err) ||
	    !publish(pool, &request, &result, err))
		return false;
	/* A dry run ends as the real one would. */
	bool is_refused = result.verdict.harms.count && !request.force;

	if (arguments_has(args, "json")) {
		json_print(result_json(&request, &result));
		*status = is_refused ? EXIT_FAILED : EXIT_DONE;
		return true;
	}
	print_result(pool, &request, &result);
	return !is_refused || judge_refuse_harm(&result.verdict, err);
}

const struct command repo_command = {
	.name = "repo",
	.summary = "Publish packages as repositories for dnf, zypper, apt and pip, with a download "
		   "page",
	.operand = "PACKAGE-DIR",
	.options = { options, manifest_options },
	.run = run,
};
