#include "urpack/install/install.h"

#include <stdlib.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "urpack/pack/formats/format_table.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/output.h"

/* Its output is added to *messages. Its warnings go to stderr, or into the error if it fails. */
static bool run_installer(struct pool *pool, const char *installer, const char *place,
			  const struct install_options *options, struct names *messages,
			  struct error *err)
{
	struct process process = { 0 };
	struct process_result result;

	names_add_all(pool, &process.argv, "sh", path_absolute(pool, installer), "--oneapi-root",
		      place, NULL);
	if (options->prefix)
		names_add_all(pool, &process.argv, "--prefix", options->prefix, NULL);
	if (options->force)
		names_add(pool, &process.argv, "--force");
	if (!process_run(pool, &process, &result, err))
		return false;
	if (result.exit_code != 0) {
		const char *words = text_format(pool, "%s%s", result.output, result.errors);

		return fail(err, NULL, "the installer failed:\n%s", text_trim(pool, words));
	}
	fputs(result.errors, stderr);
	names_extend(pool, messages, names_split(pool, result.output, "\n"));
	return true;
}

static bool write_installer(struct pool *pool, const struct package_settings *settings,
			    const struct artifact *artifact, const char **path, struct error *err)
{
	struct output output = { .options.node_program = node_program_carried(pool) };
	struct output_files files = { 0 };

	if (!directory_temporary(pool, "install", &output.directory, err) ||
	    !format_select(pool, "sh", &output.formats, err) ||
	    !output_write(pool, &output, settings, artifact, &files, err))
		return false;
	*path = files.items[0].path;
	return true;
}

/* The installer is content with a newer build, but this user has asked for the one just built. */
static bool check_placed(struct pool *pool, const struct plan *plan, const char *prefix,
			 const struct artifact *artifact, struct error *err)
{
	const char *libdir =
		prefix ? path_join(pool, prefix, "lib") : plan->request.oneapi->library_directory;
	const char *path = path_join(pool, libdir, receipt_file_name(pool, plan->item.backend));
	struct receipt receipt;

	if (!receipt_read(pool, file_text(pool, path), &receipt) || !receipt.version ||
	    text_equal(receipt.sha256, artifact->sha256))
		return true;
	return fail(err, "keep it, or give --force to replace it", "%s has a newer build, %s",
		    libdir, receipt.version);
}

/* As it is once the prefix's env.sh has been sourced. */
static const char *library_path_with(struct pool *pool, const char *prefix,
				     const struct oneapi *oneapi)
{
	struct names directories = { 0 };

	names_add(pool, &directories, path_join(pool, path_absolute(pool, prefix), "lib"));
	names_extend(pool, &directories, oneapi_library_path(pool, NULL, oneapi));
	names_extend(pool, &directories, names_split(pool, getenv("LD_LIBRARY_PATH") ?: "", ":"));
	return names_join(pool, directories, ":");
}

static bool examine(struct pool *pool, const struct manifest *manifest, const struct plan *plan,
		    const char *prefix, struct installation *installation, struct error *err)
{
	const struct survey_request request = {
		.oneapi_root = plan->request.oneapi->prefix,
		.library_path =
			prefix ? library_path_with(pool, prefix, plan->request.oneapi) : NULL,
		.backend = plan->item.backend,
		.live = true,
		.time_limit = PROBE_SECONDS_DEFAULT,
		.manifest = manifest,
	};

	if (!request.backend->has_gpus)
		return true;
	installation->survey = survey_take(pool, &request);
	return diagnose(pool, installation->survey, false, &installation->diagnosis, err);
}

static const char *describe_dry_run(struct pool *pool, const struct package_settings *settings,
				    const struct plan *plan, const char *prefix)
{
	const char *package = item_package_name(pool, settings, plan->item);
	const char *libdir = plan->request.oneapi->library_directory;

	if (prefix)
		return text_format(pool,
				   "would build %s and install it into %s, for the runtime in %s",
				   package, prefix, libdir);
	return text_format(pool, "would build %s and place it in %s", package, libdir);
}

bool install_adapter(struct pool *pool, const struct build_options *build, struct plan *plan,
		     const struct install_options *options, struct installation *installation,
		     struct error *err)
{
	const char *installer;

	*installation = (struct installation){ 0 };
	if (options->dry_run) {
		names_add(pool, &installation->messages,
			  describe_dry_run(pool, &build->manifest->package, plan, options->prefix));
		return true;
	}
	if (!build_all(pool, build, (struct plans){ plan, 1 }, &installation->built, err) ||
	    !write_installer(pool, &build->manifest->package, &installation->built->artifact,
			     &installer, err))
		return false;
	if (!run_installer(pool, installer, target_place(pool, plan->request.oneapi), options,
			   &installation->messages, err) ||
	    !check_placed(pool, plan, options->prefix, &installation->built->artifact, err))
		return false;
	return examine(pool, build->manifest, plan, options->prefix, installation, err);
}
