#include "urpack/install/installer_run.h"

#include "lib/base/process.h"
#include "lib/base/text.h"

bool installer_run(struct pool *pool, struct names command, const char *place,
		   const struct install_options *options, struct names *said, struct error *err)
{
	struct process process = { 0 };
	struct process_result result;

	names_extend(pool, &process.argv, command);
	if (place)
		names_add_all(pool, &process.argv, "--oneapi-root", place, NULL);
	if (options->prefix)
		names_add_all(pool, &process.argv, "--prefix", options->prefix, NULL);
	if (options->force)
		names_add(pool, &process.argv, "--force");
	if (options->dry_run)
		names_add(pool, &process.argv, "--dry-run");
	if (!process_run(pool, &process, &result, err))
		return false;
	if (result.exit_code != 0) {
		const char *words = text_format(pool, "%s%s", result.output, result.errors);

		return fail(err, NULL, "the installer failed:\n%s", text_trim(pool, words));
	}
	fputs(result.errors, stderr);
	names_extend(pool, said, names_split(pool, result.output, "\n"));
	return true;
}
