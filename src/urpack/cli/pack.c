#include <string.h>

#include "lib/base/file.h"
#include "urpack/cli/commands.h"
#include "urpack/cli/output_options.h"

enum {
	LICENCE_SIZE_LIMIT = 4 << 20
};

static const struct option_spec pack_options[] = {
	{ "library", "FILE", "the adapter to package (required)", false },
	{ "license", "FILE", "its licence (default: a note that it is unknown)", false },
	{ 0 },
};

static bool read_licence(struct pool *pool, const char *path, struct bytes *licence,
			 struct error *err)
{
	if (!path)
		return true;
	if (!file_read(pool, path, LICENCE_SIZE_LIMIT, licence, err))
		return false;
	if (!licence->size)
		return fail(err, "name the library's licence, or leave --license out",
			    "%s is empty", path);
	if (memchr(licence->data, '\0', licence->size))
		return fail(err, "save it as UTF-8", "%s holds NUL bytes, as UTF-16 text does",
			    path);
	return true;
}

static bool run(struct pool *pool, const struct arguments *args, enum exit_status *status,
		struct error *err)
{
	const char *path = arguments_value(args, "library");
	struct output_files files = { 0 };
	struct audited_library audited;
	struct output output;

	(void)status;
	if (!path)
		return fail_usage(err, "name one, or make it with 'urpack build'",
				  "pack needs --library FILE");
	if (!output_read(pool, args, &output, err))
		return false;
	if (output_needs_source(&output))
		return fail_usage(err, "make them with 'urpack build'",
				  "pack has no source to put into source packages");
	if (!library_audit(pool, args, path, &audited, err) ||
	    !audit_enforce(path, audited.findings, err) ||
	    !read_licence(pool, arguments_value(args, "license"), &audited.artifact.licence, err) ||
	    !output_write(pool, &output, &audited.manifest.package, &audited.artifact, &files, err))
		return false;
	output_print(args, NULL, files);
	return true;
}

const struct command pack_command = {
	.name = "pack",
	.summary = "Audit and package an adapter that was built elsewhere",
	.options = { pack_options, manifest_options, selection_options, library_options,
		     output_options },
	.run = run,
};
