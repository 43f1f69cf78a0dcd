#include "urpack/pack/formats/tar.h"

#include <ctype.h>
#include <rpm/rpmbase64.h>
#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/model/provenance.h"
#include "urpack/io/digest.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/sbom.h"
#include "urpack/pack/scripts/place_program.h"

enum {
	BASE64_COLUMNS = 76
};

/* ONEAPI_UR_CUDA_2025_3_PATHS, in which a modulefile remembers what it added. */
static const char *module_variable(struct pool *pool, const struct package *package)
{
	char *name = text_upper(pool, text_format(pool, "%s-paths", package->id.name));

	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at))
			*at = '_';
	return isdigit((unsigned char)name[0]) ? text_format(pool, "_%s", name) : name;
}

static void add_library(struct pool *pool, const struct artifact *artifact, struct members *members)
{
	members_add_file(pool, members, path_join(pool, "lib", artifact->file_name), 0755,
			 artifact->library);
	members_add_link(pool, members, path_join(pool, "lib", artifact->soname),
			 artifact->file_name);
	members_add_link(pool, members,
			 text_format(pool, "lib/libur_adapter_%s.so", artifact->item.backend->name),
			 artifact->soname);
}

/* Where a tree has the files that load it. The helper is the placement program. */
struct environment_paths {
	const char *helper, *tcl, *lua, *sh;
};

static struct environment_paths environment_paths(struct pool *pool, const char *package,
						  const char *module)
{
	return (struct environment_paths){ text_format(pool, "libexec/%s-paths", package),
					   text_format(pool, "modulefiles/%s", module),
					   text_format(pool, "modulefiles/%s.lua", module),
					   "env.sh" };
}

static struct environment_paths paths_of(struct pool *pool, const struct package *package)
{
	return environment_paths(pool, package->id.name,
				 path_join(pool, package->id.stem, package->id.oneapi_version));
}

/* It comes before the files that run it, and knows those too. */
static bool add_helper(struct pool *pool, const struct package *package, struct members *members,
		       struct error *err)
{
	struct environment_paths paths = paths_of(pool, package);
	struct names files = { 0 };
	struct bytes program;

	FOR_EACH(member, *members)
		if (!text_starts(member->path, "lib/libur_adapter_"))
			names_add(pool, &files, member->path);
	names_add_all(pool, &files, paths.helper, paths.tcl, paths.lua, paths.sh, NULL);
	if (!place_program_for_tree(pool, package, files, &program, err))
		return false;
	members_add_file(pool, members, paths.helper, 0755, program);
	return true;
}

static bool add_environment(struct pool *pool, const struct package *package,
			    struct members *members, struct error *err)
{
	struct environment_paths paths = paths_of(pool, package);
	const struct template_value values[] = {
		{ "HELPER", paths.helper, NULL },
		{ "SUMMARY", package->summary, NULL },
		{ "STEM", package->id.stem, NULL },
		{ "VARIABLE", module_variable(pool, package), NULL },
		{ 0 },
	};
	const struct {
		const char *path;
		const char *template;
		template_escaper *escape;
	} files[] = {
		{ paths.tcl, "modulefile.tcl", escape_tcl },
		{ paths.lua, "modulefile.lua", escape_lua },
		{ paths.sh, "env.sh", escape_shell },
	};

	for (size_t i = 0; i < COUNT(files); i++) {
		const char *path = path_join(pool, "specs/prefix", files[i].template);
		const char *text;

		if (!template_fill(pool, asset_text(path), files[i].escape, values, &text, err))
			return false;
		members_add_file(pool, members, files[i].path, 0644, text_bytes(text));
	}
	return true;
}

/* lib/, the documents, the modulefiles and env.sh, each after what it needs. */
static bool tar_members(struct pool *pool, const struct package *package, struct members *members,
			struct error *err)
{
	*members = (struct members){ 0 };
	add_library(pool, package->artifact, members);
	members_add_file(pool, members, "LICENSE", 0644, text_bytes(package->licence.text));
	members_add_file(pool, members, PROVENANCE_FILE, 0644, text_bytes(package->provenance));
	members_add_file(pool, members, "sbom.spdx.json", 0644,
			 text_bytes(sbom_write(pool, package)));
	members_add_file(pool, members, RECORD_FILE, 0644,
			 text_bytes(record_write(pool, package->changelog.items)));
	if (node_program_suits(package))
		node_program_add_to_tree(pool, package->options.node_program, members);
	return add_helper(pool, package, members, err) &&
	       add_environment(pool, package, members, err);
}

struct names tar_file_names(struct pool *pool, const char *package, const char *module)
{
	struct environment_paths paths = environment_paths(pool, package, module);
	struct members node_files = { 0 };
	struct names names = { 0 };

	names_add_all(pool, &names, "LICENSE", PROVENANCE_FILE, "sbom.spdx.json", RECORD_FILE,
		      paths.helper, paths.tcl, paths.lua, paths.sh, NULL);
	node_program_add_to_tree(pool, node_program_carried(pool), &node_files);
	FOR_EACH(member, node_files)
		names_add(pool, &names, member->path);
	return names;
}

bool tar_write(struct pool *pool, const struct package *package, struct bytes *files,
	       struct error *err)
{
	struct members members;

	return tar_members(pool, package, &members, err) &&
	       bundle_tarball(pool, COMPRESSION_GZIP, text_format(pool, "%s/", package->id.name),
			      members, package->time, files, err);
}

static bool render_stub(struct pool *pool, const struct package *package, struct bytes archive,
			const char **stub, struct error *err)
{
	const struct template_value values[] = {
		{ "PACKAGE", package->id.name, NULL },
		{ "PROGRAM", paths_of(pool, package).helper, NULL },
		{ "ARCH", package->id.arch->name, NULL },
		{ "ARCHIVE_SHA256", digest_of(pool, archive), NULL },
		{ 0 },
	};

	return template_fill(pool, asset_text("specs/installer/stub.sh"), escape_shell, values,
			     stub, err);
}

/* The installer: a script, a marker line, and the tree as a base64 tar.gz. */
bool sh_write(struct pool *pool, const struct package *package, struct bytes *files,
	      struct error *err)
{
	struct members members;
	struct bytes archive;
	const char *stub;

	if (!tar_members(pool, package, &members, err) ||
	    !bundle_tarball(pool, COMPRESSION_GZIP, "", members, package->time, &archive, err) ||
	    !render_stub(pool, package, archive, &stub, err))
		return false;

	char *encoded = rpmBase64Encode(archive.data, archive.size, BASE64_COLUMNS);

	if (!encoded)
		return fail(err, NULL, "cannot encode the installer's payload");
	pool_defer(pool, free, encoded);
	/* The shell must not read on into the payload. */
	files[0] =
		text_bytes(text_format(pool, "%sexit\n__PAYLOAD_B64_BELOW__\n%s", stub, encoded));
	return true;
}
