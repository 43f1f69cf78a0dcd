#include "urpack/pack/contents.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "lib/model/receipt.h"
#include "lib/oneapi/layout.h"
#include "urpack/pack/sbom.h"

static bool add_hooked(struct pool *pool, const struct package *package, enum library_mode mode,
		       struct contents *contents, struct error *err)
{
	const struct artifact *artifact = package->artifact;
	struct scripts *scripts = pool_alloc(pool, sizeof(*scripts));

	if (!scripts_render(pool, package, scripts, err))
		return false;
	contents->scripts = scripts;
	members_add_file(pool, &contents->members,
			 text_format(pool, "usr/lib/%s/%s", contents->name, artifact->file_name),
			 mode, artifact->library);
	members_add_file(pool, &contents->members, path_join(pool, "usr/sbin", contents->name),
			 0755, scripts->command);
	return true;
}

/* The same names as placement makes, those of Intel's unified layout included. */
static void add_to_root(struct pool *pool, const struct package *package, enum library_mode mode,
			const char *root, const char *receipt, struct members *members)
{
	const struct artifact *artifact = package->artifact;
	const struct backend *backend = artifact->item.backend;
	const char *release = package->id.oneapi_version;
	const char *libdir = path_join(pool, root, layout_versioned_libdir(pool, release));
	const char *unified = path_join(pool, root, layout_unified_libdir(pool, release));
	const char *names[] = { artifact->file_name, artifact->soname,
				text_format(pool, "libur_adapter_%s.so", backend->name) };

	members_add_file(pool, members, path_join(pool, libdir, names[0]), mode, artifact->library);
	members_add_file(pool, members, path_join(pool, libdir, receipt_file_name(pool, backend)),
			 0644, text_bytes(receipt));
	for (size_t i = 0; i < COUNT(names); i++) {
		if (i)
			members_add_link(pool, members, path_join(pool, libdir, names[i]),
					 names[i - 1]);
		members_add_link(pool, members, path_join(pool, unified, names[i]),
				 path_join(pool, layout_unified_target(pool, release), names[i]));
	}
}

/* The receipt keeps the hooks of an outgoing package from taking these files for their own. */
static bool add_owned(struct pool *pool, const struct package *package, enum library_mode mode,
		      struct contents *contents, struct error *err)
{
	const struct receipt receipt = package_receipt(pool, package, RECEIPT_BY_OWNING_PACKAGE);

	FOR_EACH(root, package->settings->oneapi_roots) {
		struct names parts = names_split(pool, layout_root_of(pool, *root), "/");

		if (!parts.count || names_has(parts, ".") || names_has(parts, ".."))
			return fail(err, "write the directory's full, plain path",
				    "package.oneapi_roots: no package can own files in %s", *root);
		add_to_root(pool, package, mode, names_join(pool, parts, "/"),
			    receipt_text(pool, &receipt), &contents->members);
	}
	return package->settings->oneapi_roots.count ||
	       fail(err, "name the oneAPI directory there",
		    "package.oneapi_roots is empty, so --layout owned has no place for the "
		    "adapter");
}

bool contents_of_adapter(struct pool *pool, const struct package *package, enum library_mode mode,
			 struct contents *contents, struct error *err)
{
	const char *home = path_join(pool, "usr/lib", package->id.name);

	*contents = (struct contents){ .name = package->id.name,
				       .summary = package->summary,
				       .description = package->description };
	members_add_directory(pool, &contents->members, home);
	/* Not among the documents, which container images leave out. */
	members_add_file(pool, &contents->members, path_join(pool, home, PROVENANCE_FILE), 0644,
			 text_bytes(package->provenance));
	members_add_file(pool, &contents->members, path_join(pool, home, "sbom.spdx.json"), 0644,
			 text_bytes(sbom_write(pool, package)));
	if (!package->omits_record)
		members_add_file(pool, &contents->members, path_join(pool, home, RECORD_FILE), 0644,
				 text_bytes(record_write(pool, package->changelog.items)));
	return package->options.layout == LAYOUT_OWNED
		       ? add_owned(pool, package, mode, contents, err)
		       : add_hooked(pool, package, mode, contents, err);
}

/* By build id, so that a debugger finds the symbols wherever the adapter was placed. */
bool contents_of_debug(struct pool *pool, const struct package *package, const char *suffix,
		       struct contents *contents, struct error *err)
{
	const char *id = package->artifact->build_id;

	if (!id || strlen(id) <= 2)
		return fail(err, "link it with --build-id, or leave --debug-symbols out",
			    "the library has no build id by which to find its debug symbols");
	*contents = (struct contents){
		.name = text_format(pool, "%s-%s", package->id.name, suffix),
		.summary = text_format(pool, "Debug symbols for %s", package->id.name),
		.description = "With these, a debugger shows the functions, variables and source\n"
			       "lines of the adapter.",
	};
	members_add_file(pool, &contents->members,
			 text_format(pool, "usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
			 0644, package->artifact->debug_symbols);
	return true;
}
