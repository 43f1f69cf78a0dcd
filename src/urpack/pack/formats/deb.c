#include "urpack/pack/formats/writers.h"

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/template.h"
#include "urpack/archive/deb822.h"
#include "urpack/archive/deb_file.h"
#include "urpack/pack/contents.h"
#include "urpack/pack/depends.h"
#include "urpack/pack/node_contents.h"
#include "urpack/pack/numbering/changelog.h"
#include "urpack/pack/scripts/place_program.h"

/* As dpkg-gencontrol counts: each file rounded up to KiB, and one for anything else. */
static size_t installed_size(struct pool *pool, struct members members)
{
	struct members all = members_with_parents(pool, members);
	size_t total = 0;

	FOR_EACH(member, all)
		total += S_ISREG(member->mode) ? (member->content.size + 1023) / 1024 : 1;
	return total;
}

/* `fields` are those in which one package differs from another. */
static const char *control_file(struct pool *pool, const struct package *package,
				const struct contents *contents, const char *fields)
{
	struct buffer control = { .pool = pool };

	deb822_add_field(&control, "Package", contents->name);
	deb822_add_field(&control, "Version", package_full_version(pool, package));
	deb822_add_field(&control, "Architecture", package->id.arch->debian);
	deb822_add_field(&control, "Maintainer", package->settings->maintainer);
	deb822_add_field(&control, "Installed-Size",
			 text_format(pool, "%zu", installed_size(pool, contents->members)));
	buffer_format(&control, "%s", fields);
	deb822_add_field(&control, "Priority", "optional");
	deb822_add_field(&control, "Homepage", package->url);
	deb822_add_field(&control, "Description",
			 deb822_description(pool, contents->summary, contents->description));
	return buffer_text(&control);
}

static void add_scripts(struct pool *pool, const struct scripts *scripts, struct members *control)
{
	struct buffer triggers = { .pool = pool };

	FOR_EACH(path, scripts->trigger_paths)
		buffer_format(&triggers, "interest-noawait %s\n", *path);
	members_add_file(pool, control, "postinst", 0755, text_bytes(scripts->deb_postinst));
	members_add_file(pool, control, "postrm", 0755, text_bytes(scripts->deb_postrm));
	/* dpkg keeps a control file until postrm has run, when the package's own files are gone. */
	members_add_file(pool, control, "remover", 0755, scripts->command);
	members_add_file(pool, control, "triggers", 0644, buffer_bytes(&triggers));
}

/* There is no md5sums file: FIPS systems cannot make one, and dpkg makes its own as it unpacks. */
static bool assemble(struct pool *pool, const struct package *package,
		     const struct contents *contents, const char *fields, struct bytes *deb,
		     struct error *err)
{
	struct members control = { 0 };

	members_add_file(pool, &control, "control", 0644,
			 text_bytes(control_file(pool, package, contents, fields)));
	if (contents->scripts)
		add_scripts(pool, contents->scripts, &control);
	return deb_file_write(pool, control, contents->members, package->options.compression,
			      package->time, deb, err);
}

bool debian_copyright(struct pool *pool, const struct package *package, const char **copyright,
		      struct error *err)
{
	const struct template_value values[] = {
		{ "VENDOR", package->settings->vendor, NULL },
		{ "LICENCE", package->licence.library, NULL },
		{ "TEXT", package->licence.text, escape_nothing },
		{ 0 },
	};

	return template_fill(pool, asset_text("src/urpack/pack/templates/copyright"), escape_line,
			     values, copyright, err);
}

static bool add_documents(struct pool *pool, const struct package *package, const char *copyright,
			  const char *overrides, struct members *members, struct error *err)
{
	const char *documents = path_join(pool, "usr/share/doc", package->id.name);
	const char *changelog = changelog_for_debian(pool, package);
	struct bytes compressed;

	if (!bundle_compress(pool, COMPRESSION_GZIP_BEST, text_bytes(changelog), &compressed, err))
		return false;
	members_add_file(pool, members, path_join(pool, documents, "copyright"), 0644,
			 text_bytes(copyright));
	members_add_file(pool, members, path_join(pool, documents, "changelog.Debian.gz"), 0644,
			 compressed);
	members_add_file(pool, members,
			 path_join(pool, "usr/share/lintian/overrides", package->id.name), 0644,
			 text_bytes(overrides));
	return true;
}

bool deb_write(struct pool *pool, const struct package *package, struct bytes *files,
	       struct error *err)
{
	const char *overrides = asset_text("src/urpack/pack/templates/lintian-overrides"),
		   *copyright;
	struct names depends = depends_for_deb(pool, place_program_dependencies(pool, package));
	struct buffer fields = { .pool = pool };
	struct contents contents;

	overrides = text_format(
		pool, "%s%s", overrides,
		asset_text(package->options.layout == LAYOUT_OWNED
				   ? "src/urpack/pack/templates/lintian-overrides-owned"
				   : "src/urpack/pack/templates/lintian-overrides-hooks"));
	deb822_add_field(&fields, "Depends", names_join(pool, depends, ", "));
	deb822_add_field(&fields, "Recommends", NODE_PROGRAM);
	deb822_add_field(&fields, "Section", "libs");
	return contents_of_adapter(pool, package, LIBRARY_MODE_DEB, &contents, err) &&
	       debian_copyright(pool, package, &copyright, err) &&
	       add_documents(pool, package, copyright, overrides, &contents.members, err) &&
	       assemble(pool, package, &contents, buffer_text(&fields), files, err);
}

bool deb_write_node(struct pool *pool, const struct package *package, struct bytes *files,
		    struct error *err)
{
	const char *overrides = asset_text("src/urpack/pack/templates/lintian-overrides-node");
	const char *copyright = asset_text("src/urpack/pack/templates/copyright-node");
	struct buffer fields = { .pool = pool };
	struct dependencies libraries;
	struct contents contents;

	if (!contents_of_node_program(pool, package, LIBRARY_MODE_DEB, &contents, &libraries, err))
		return false;
	copyright = text_format(pool, "%s\n%s", copyright, asset_text(NODE_LIBRARY_LICENCE));
	deb822_add_field(&fields, "Depends",
			 names_join(pool, depends_for_deb(pool, libraries), ", "));
	deb822_add_field(&fields, "Section", "devel");
	return add_documents(pool, package, copyright, overrides, &contents.members, err) &&
	       assemble(pool, package, &contents, buffer_text(&fields), files, err);
}

bool deb_write_debug(struct pool *pool, const struct package *package, struct bytes *files,
		     struct error *err)
{
	const char *name = package->id.name;
	struct buffer fields = { .pool = pool };
	struct contents contents;

	if (!contents_of_debug(pool, package, "dbgsym", &contents, err))
		return false;
	members_add_link(pool, &contents.members, path_join(pool, "usr/share/doc", contents.name),
			 name);
	deb822_add_field(&fields, "Source", name);
	deb822_add_field(&fields, "Depends",
			 text_format(pool, "%s (= %s)", name, package_full_version(pool, package)));
	deb822_add_field(&fields, "Section", "debug");
	deb822_add_field(&fields, "Auto-Built-Package", "debug-symbols");
	deb822_add_field(&fields, "Build-Ids", package->artifact->build_id);
	return assemble(pool, package, &contents, buffer_text(&fields), files, err);
}
