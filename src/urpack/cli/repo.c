#include "lib/base/json.h"
#include "lib/base/text.h"
#include "urpack/cli/commands.h"
#include "urpack/repo/publish.h"

static const struct option_spec options[] = {
	{ "output", "SITE", "the site's directory: a new one, or one to add to", false },
	{ "base-url", "URL", "where clients will find the site", false },
	{ "sign-key", "KEY", "a key of your GnuPG home; a second one announces the next key",
	  true },
	{ "passphrase-file", "FILE", "holds the key's passphrase on its first line", false },
	{ "unsigned", NULL, "sign nothing, and tell clients to check nothing", false },
	{ "withdraw", "NAME", "stop serving a file, or all of a package; names stay taken", true },
	{ "reset-date", NULL,
	  "date the indexes by this clock, after a publish from one that was ahead", false },
	{ 0 },
};

static bool check_usage(const struct publish_request *request, bool is_unsigned, struct error *err)
{
	if (!request->site || !request->base_url)
		return fail_usage(err, "see 'urpack repo --help'", "repo needs %s",
				  request->site ? "--base-url URL" : "--output SITE");
	if (!is_unsigned && !request->key_names.count)
		return fail_usage(err, "pass --sign-key KEY, or --unsigned for a trial",
				  "repo needs a key to sign with");
	if (is_unsigned && (request->key_names.count || request->passphrase_file))
		return fail_usage(err, "drop one of them",
				  "--unsigned does not go with --sign-key or --passphrase-file");
	return true;
}

static const char *signing_text(struct pool *pool, const struct publish_result *result)
{
	struct names keys = { 0 };

	for (size_t i = 0; i < result->fingerprints.count; i++) {
		const char *key = result->fingerprints.items[i],
			   *part = result->signed_with.items[i];

		names_add(pool, &keys,
			  text_equal(key, part) ? key
						: text_format(pool, "%s (subkey %s)", key, part));
	}
	if (!keys.count)
		return "unsigned";
	return text_format(pool, "signed by %s", names_join(pool, keys, " and "));
}

static void print_result(struct pool *pool, const char *site, const struct publish_result *result)
{
	FOR_EACH(path, result->withdrawn)
		printf("withdrew %s\n", *path);
	FOR_EACH(path, result->signed_again)
		printf("signed again as %s\n", *path);
	FOR_EACH(path, result->added)
		printf("added %s\n", *path);
	printf("%s: %zu files, %zu of them new, %s\nServe it at %s/\n", site, result->served,
	       result->added.count, signing_text(pool, result), result->base_url);
}

static json_t *result_json(const char *site, const struct publish_result *result)
{
	return json_pack("{so ss so so so so so sI}", "site", json_text(site), "base_url",
			 result->base_url, "keys", json_names(result->fingerprints), "signed_with",
			 json_names(result->signed_with), "added", json_names(result->added),
			 "withdrawn", json_names(result->withdrawn), "signed_again",
			 json_names(result->signed_again), "files", (json_int_t)result->served);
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
		.passphrase_file = arguments_value(args, "passphrase-file"),
		.withdraw = arguments_all(pool, args, "withdraw"),
		.reset_date = arguments_has(args, "reset-date"),
		.manifest = &manifest,
	};

	(void)status;
	if (!check_usage(&request, arguments_has(args, "unsigned"), err) ||
	    !selection_manifest(pool, args, &manifest, err) ||
	    !publish(pool, &request, &result, err))
		return false;
	if (arguments_has(args, "json"))
		json_print(result_json(request.site, &result));
	else
		print_result(pool, request.site, &result);
	return true;
}

const struct command repo_command = {
	.name = "repo",
	.summary = "Publish packages as repositories for dnf, zypper, apt and pip, with a download "
		   "page",
	.operand = "PACKAGE-DIR",
	.options = { options, manifest_options },
	.run = run,
};
