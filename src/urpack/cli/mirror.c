#include "urpack/repo/mirror.h"

#include "urpack/cli/commands.h"

static const struct option_spec options[] = {
	{ "base-url", "URL", "where clients will find the copy, which remembers it", false },
	{ "key", "FILE|FINGERPRINT", "the site's public key; later runs follow its changes",
	  false },
	{ "unsigned", NULL, "copy a site that is not signed", false },
	{ "force", NULL, "go on even if that harms the copy's clients", false },
	{ 0 },
};

static void print_result(const char *directory, const struct mirror_result *result)
{
	FOR_EACH(effect, result->verdict.effects)
		printf("clients: %s\n", *effect);
	FOR_EACH(harm, result->verdict.harms)
		printf("harm: %s\n", harm->cause);
	printf("%s: %zu files, %zu of them copied now, %s%s\nServe it at %s/\n", directory,
	       result->served, result->copied.count,
	       result->verified_by ? "verified with " : "unsigned",
	       result->verified_by ? result->verified_by : "", result->base_url);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct mirror_result result;
	const struct mirror_request request = {
		.source = args->operand,
		.directory = args->second_operand,
		.base_url = arguments_value(args, "base-url"),
		.key = arguments_value(args, "key"),
		.is_unsigned = arguments_has(args, "unsigned"),
		.force = arguments_has(args, "force"),
	};

	(void)status;
	if (request.is_unsigned && request.key)
		return fail_usage(err, "drop one of them", "--unsigned does not go with --key");
	if (!mirror(pool, &request, &result, err))
		return false;
	if (arguments_has(args, "json"))
		json_print(json_pack(
			"{so ss so so sI}", "site", json_text(request.directory), "base_url",
			result.base_url, "verified_by", json_text(result.verified_by), "copied",
			json_names(result.copied), "files", (json_int_t)result.served));
	else
		print_result(request.directory, &result);
	return true;
}

const struct command mirror_command = {
	.name = "mirror",
	.summary = "Copy a site from an address or a directory, and verify it, for another address",
	.operand = "SITE DIR",
	.options = { options },
	.run = run,
};
