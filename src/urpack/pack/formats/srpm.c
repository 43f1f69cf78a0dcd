#include "urpack/pack/formats/writers.h"

#include <rpm/rpmds.h>

#include "lib/base/asset.h"
#include "lib/base/template.h"
#include "urpack/pack/contents.h"
#include "urpack/pack/formats/source_package.h"
#include "urpack/pack/numbering/changelog.h"
#include "urpack/pack/numbering/changes.h"

/* No quoting in a %files section is read alike by all versions of rpm, so none is tried. */
static bool list_files(struct pool *pool, const struct contents *contents, const char **files,
		       struct error *err)
{
	struct members members = members_sorted(pool, contents->members);
	struct buffer list = { .pool = pool };

	FOR_EACH(member, members) {
		if (!text_matches(member->path, "^[-A-Za-z0-9._+/]+$"))
			return fail(err,
				    "use only letters, digits and ._+- there, or --layout hooks",
				    "package.oneapi_roots: a spec cannot list /%s", member->path);
		buffer_format(&list, "%s/%s\n", S_ISDIR(member->mode) ? "%dir " : "", member->path);
	}
	buffer_format(&list, "%%license /usr/share/licenses/%s\n", contents->name);
	*files = buffer_text(&list);
	return true;
}

static bool write_hooks(struct pool *pool, const struct scripts *scripts, const char **hooks,
			struct error *err)
{
	*hooks = "";
	if (!scripts)
		return true;

	const struct template_value values[] = {
		{ "TRIGGER_PATHS", names_join(pool, scripts->trigger_paths, " "), NULL },
		{ 0 },
	};

	return template_fill(pool, asset_text("specs/source/hooks.spec.in"), escape_spec, values,
			     hooks, err);
}

static const char *dependencies(struct pool *pool, struct names required, bool has_hooks)
{
	static const char *const tags[] = { "Requires:", "Requires(post):", "Requires(postun):" };
	struct buffer lines = { .pool = pool };

	FOR_EACH(name, required)
		buffer_format(&lines, "BuildRequires:  %s\n", *name);
	for (size_t i = 0; has_hooks && i < COUNT(tags); i++)
		buffer_format(&lines, "%-15s coreutils\n", tags[i]);
	return buffer_text(&lines);
}

static const char *unrequired_libraries(struct pool *pool, const struct backend *backend)
{
	struct names stems = { 0 };

	names_add(pool, &stems, "libumf.so");
	for (const char *const *stem = backend->driver_libraries; *stem; stem++)
		names_add(pool, &stems, *stem);
	return names_join(pool, stems, "|");
}

static bool write_spec(struct pool *pool, const struct package *package, struct names required,
		       const char **spec, struct error *err)
{
	const struct template_value url[] = { { "URL", package->url, NULL }, { 0 } };
	const char *files, *hooks, *changelog, *url_line = "";
	struct contents contents;

	if (!contents_of_adapter(pool, package, LIBRARY_MODE_RPM, &contents, err) ||
	    !list_files(pool, &contents, &files, err) ||
	    !changelog_for_spec(pool, package, &changelog, err) ||
	    !write_hooks(pool, contents.scripts, &hooks, err) ||
	    (package->url &&
	     !template_fill(pool, "URL:            @URL@\n", escape_spec, url, &url_line, err)))
		return false;

	const struct template_value values[] = {
		{ "NAME", package->id.name, NULL },
		{ "VERSION", package->id.version, NULL },
		{ "RELEASE", package->id.release, NULL },
		{ "ARCH", package->id.arch->name, NULL },
		{ "SUMMARY", package->summary, NULL },
		{ "LICENCE", package->licence.package, NULL },
		{ "LAYOUT", source_layout(package), NULL },
		{ "UNREQUIRED", unrequired_libraries(pool, package->artifact->item.backend), NULL },
		{ "DIST", *package_distribution(package->id.release) ? "" : "%{?dist}",
		  escape_nothing },
		{ "CHANGELOG", changelog, escape_nothing },
		{ "URL_LINE", url_line, escape_nothing },
		{ "DESCRIPTION", package->description, escape_nothing },
		{ "DEPENDENCIES", dependencies(pool, required, contents.scripts), escape_nothing },
		{ "HOOKS", hooks, escape_nothing },
		{ "FILES", files, escape_nothing },
		{ 0 },
	};

	return template_fill(pool, asset_text("specs/source/adapter.spec.in"), escape_spec, values,
			     spec, err);
}

static void add_source(struct rpm_file *file, const char *name, struct bytes content)
{
	rpm_add_text(file, RPMTAG_SOURCE, name);
	members_add_file(file->pool, &file->members, name, 0644, content);
}

bool srpm_write(struct pool *pool, const struct package *package, struct bytes *files,
		struct error *err)
{
	struct rpm_file file = rpm_of_package(pool, package);
	struct names required = source_build_requires(pool, package).rpm;
	struct bytes tarball;
	const char *spec;

	if (version_compare(changes_date(pool, package->changelog.items[0].date, "%Y"), "1990") < 0)
		return fail(
			err, "set a later one, or unset it",
			"SOURCE_DATE_EPOCH is before 1990, which rpmbuild refuses in a changelog");
	if (!write_spec(pool, package, required, &spec, err) ||
	    !source_tarball(pool, package, &tarball, err))
		return false;
	file.is_source = true;
	rpm_add_number(&file, RPMTAG_SOURCEPACKAGE, 1);
	rpm_add_text(&file, RPMTAG_EXCLUSIVEARCH, package->id.arch->name);
	members_add_file(pool, &file.members, text_format(pool, "%s.spec", file.name), 0644,
			 text_bytes(spec));
	add_source(&file, text_format(pool, "%s-%s.tar.gz", file.name, package->id.version),
		   tarball);
	add_source(&file, "manifest.json", text_bytes(source_manifest(pool, package)));
	add_source(&file, text_format(pool, "%s-rpmlintrc", file.name),
		   text_bytes(asset_text("specs/source/rpmlintrc")));
	FOR_EACH(name, required)
		LIST_ADD(pool, file.requirements, { *name, RPMSENSE_ANY, "" });
	return rpm_file_finish(&file, files, err);
}
