#include "urpack/cli/output_options.h"

#include <stdint.h>
#include <stdlib.h>

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "urpack/pack/formats/format_table.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/numbering/numbering.h"

const struct option_spec output_options[] = {
	{ "output", "DIR", "where the files go (default: dist)", false },
	{ "format", "LIST", "some of rpm,deb,sh,tar,whl,srpm,dsc (default: rpm,deb)", false },
	{ "release", "N[.DIST]", "as 2 or 1.el8 (default: the manifest's, else 1)", false },
	{ "site", "DIR", "take the next free build number there; skip what is unchanged", false },
	{ "rewrite", NULL, "with --site: also write the files that it has", false },
	{ "layout", "hooks|owned", "owned: no scripts; owns its files in oneAPI", false },
	{ "compression", "gzip|xz", "of an rpm or deb (default: gzip)", false },
	{ "no-node-program", NULL, "leave out oneapi-ur, the program for nodes", false },
	{ 0 },
};

static bool read_release(const struct arguments *args, const char **release, struct error *err)
{
	*release = arguments_value(args, "release");
	if (!*release || text_matches(*release, PACKAGE_RELEASE_PATTERN))
		return true;
	return fail_usage(err, "write it as 2, or with a distribution as 2.el8",
			  "--release takes a whole number from 1, and after a dot letters and "
			  "digits, not '%s'",
			  *release);
}

static bool read_epoch(struct pool *pool, const time_t **epoch, struct error *err)
{
	const char *text = getenv("SOURCE_DATE_EPOCH");

	if (!text || !*text)
		return true;

	time_t seconds = (time_t)strtoll(text, NULL, 10);

	/* rpm keeps times in 32 bits. */
	if (!text_matches(text, "^[0-9]{1,10}$") || seconds > UINT32_MAX)
		return fail(err, "set it to the seconds since 1970, or unset it",
			    "SOURCE_DATE_EPOCH is '%s'", text);
	*epoch = pool_copy(pool, &seconds, sizeof(seconds));
	return true;
}

bool output_read(struct pool *pool, const struct arguments *args, struct output *output,
		 struct error *err)
{
	const char *directory = arguments_value(args, "output");
	const char *formats = arguments_value(args, "format");
	const char *site = arguments_value(args, "site");
	unsigned layout, compression;

	*output = (struct output){ .directory = directory ? directory : "dist",
				   .rewrite = arguments_has(args, "rewrite") };
	if (output->rewrite && !site)
		return fail_usage(err, "name the site, or leave --rewrite out",
				  "--rewrite needs --site DIR");
	if (!format_select(pool, formats ? formats : "rpm,deb", &output->formats, err) ||
	    !read_release(args, &output->options.release, err) ||
	    !arguments_choice(args, "layout", "hooks|owned", &layout, err) ||
	    !arguments_choice(args, "compression", "gzip|xz", &compression, err) ||
	    !read_epoch(pool, &output->options.epoch, err))
		return false;
	output->options.enclosing_rpm = getenv("RPM_PACKAGE_NAME");
	output->options.enclosing_version = getenv("RPM_PACKAGE_VERSION");
	output->options.layout = layout;
	output->options.compression = compression;
	if (!arguments_has(args, "no-node-program"))
		output->options.node_program = node_program_carried(pool);
	if (site && !numbering_load_site(pool, site, &output->published, err))
		return false;
	return output_check_directory(pool, output->directory, err);
}

void output_print(const struct arguments *args, json_t *items, struct output_files files)
{
	if (arguments_has(args, "json")) {
		json_print(output_result(items, files));
		return;
	}
	FOR_EACH(file, files) {
		if (file->unchanged)
			continue;
		/* Scripts take each line of stdout for a file of an adapter. */
		if (file->kind == PACKAGE_NODE)
			log_step("also wrote %s, for nodes", file->path);
		else
			puts(file->path);
	}
}
