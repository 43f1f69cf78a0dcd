#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "urpack/cli/commands.h"
#include "urpack/cli/library.h"

static void print_floor(const char *what, const char *floor)
{
	if (floor)
		printf("  needs %s%s or newer\n", what, floor);
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	struct audited_library audited;
	const struct artifact *artifact = &audited.artifact;

	if (!library_audit(pool, args, args->operand, &audited, err))
		return false;

	bool passed = !findings_failed(audited.findings);

	*status = passed ? EXIT_DONE : EXIT_FAILED;
	if (arguments_has(args, "json")) {
		json_print(json_pack("{sb so so}", "passed", passed, "findings",
				     findings_json(audited.findings), "provenance",
				     passed ? artifact_provenance(artifact) : json_null()));
		return true;
	}
	printf("%s %s as the %s adapter of oneAPI %s\n", args->operand, passed ? "passes" : "FAILS",
	       artifact->item.backend->title, artifact->item.release->version);
	print_floor("glibc ", artifact->floors.glibc);
	print_floor("libstdc++ with GLIBCXX_", artifact->floors.glibcxx);
	print_floor("NVIDIA driver ", artifact->floors.driver);
	findings_print(stdout, audited.findings);
	return true;
}

const struct command audit_command = {
	.name = "audit",
	.summary = "Check that a library is fit to be a oneAPI release's adapter",
	.operand = "FILE",
	.options = { manifest_options, selection_options, library_options },
	.run = run,
};
