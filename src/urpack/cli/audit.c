#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "lib/model/provenance.h"
#include "urpack/builder/backend/builder.h"
#include "urpack/cli/commands.h"

enum {
	LIBRARY_SIZE_LIMIT = 512 << 20
};

const struct option_spec library_options[] = {
	{ "cuda", "DIR", "a toolkit whose stubs must have its driver symbols", false },
	{ 0 },
};

/* Only the toolkit that the user names: the library may come from a newer one than this host's. */
static bool find_stubs(struct pool *pool, const struct backend *backend, const char *toolkit,
		       struct names *stubs, struct error *err)
{
	if (!toolkit)
		return true;
	if (!builder_of(backend)->stubs)
		return fail_usage(err, "leave it out", "--cuda does not go with a %s adapter",
				  backend->title);
	return builder_of(backend)->stubs(pool, toolkit, stubs, err);
}

static const struct backend *backend_by_soname(struct pool *pool, const char *soname)
{
	FOR_EACH(backend, backends)
		if (text_equal(backend_soname(pool, *backend), soname))
			return *backend;
	return NULL;
}

bool library_audit(struct pool *pool, const struct arguments *args, const char *path,
		   struct audited_library *audited, struct error *err)
{
	struct audit_request request = { .name = path };
	struct selection selection;
	struct elf_facts elf;

	*audited = (struct audited_library){ 0 };
	if (!file_read(pool, path, LIBRARY_SIZE_LIMIT, &request.library, err) ||
	    !elf_inspect(pool, path, request.library, &elf, err) ||
	    !selection_read(pool, args, backend_by_soname(pool, elf.soname), &selection, err))
		return false;
	if (selection.items.count > 1)
		return fail_usage(err, "choose one with --oneapi and --backend",
				  "%zu items of the manifest could be meant",
				  selection.items.count);
	request.item = selection.items.items[0];
	request.oneapi = selection_runtime(&selection, request.item.release);
	audited->manifest = selection.manifest;
	return find_stubs(pool, request.item.backend, arguments_value(args, "cuda"),
			  &request.driver_stubs, err) &&
	       audit_library(pool, &request, &audited->findings, &audited->artifact, err);
}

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
