#include "urpack/pack/formats/writers.h"

#include <stdlib.h>

#include <rpm/rpmpgp.h>

#include "lib/base/asset.h"
#include "lib/base/template.h"
#include "urpack/archive/deb822.h"
#include "urpack/pack/formats/source_package.h"
#include "urpack/pack/numbering/changelog.h"

#define SOURCE_FORMAT "3.0 (quilt)"
#define STANDARDS_VERSION "4.6.2"

/* 2025-01-01. Like the note itself it must never change, as sites have published it. */
#define NOTE_TIME 1735689600
#define NOTE "The source is in the component of this package that is named after its release.\n"

bool dsc_is_first(const struct package_identity *id)
{
	return text_equal(id->release, "1");
}

bool dsc_is_later(const struct package_identity *id)
{
	return !dsc_is_first(id);
}

/* In debian/control, ${name} is a variable and ${} is a dollar sign. */
static bool escape_control(struct buffer *out, const char *value)
{
	for (const char *at = value; *at; at++) {
		buffer_add(out, at, 1);
		if (text_starts(at, "${"))
			buffer_format(out, "{}");
	}
	return text_is_line(value);
}

static bool write_debian(struct pool *pool, const struct package *package, const char *required,
			 const char *source, struct bytes *tarball, struct error *err)
{
	const struct template_value url[] = { { "URL", package->url, NULL }, { 0 } };
	const char *homepage = "", *control, *rules, *copyright;
	const char *changelog = changelog_for_debian(pool, package);
	struct members members = { 0 };

	if (package->url &&
	    !template_fill(pool, "Homepage: @URL@\n", escape_control, url, &homepage, err))
		return false;

	const struct template_value values[] = {
		{ "NAME", package->id.name, NULL },
		{ "RELEASE", package->id.release, NULL },
		{ "ARCH", package->id.arch->debian, NULL },
		{ "SOURCE", source, NULL },
		{ "LAYOUT", source_layout(package), NULL },
		{ "COMPRESSION", package->options.compression == COMPRESSION_XZ ? "xz" : "gzip",
		  NULL },
		{ "MAINTAINER", package->settings->maintainer, NULL },
		{ "BUILD_DEPENDS", required, NULL },
		{ "STANDARDS", STANDARDS_VERSION, NULL },
		{ "HOMEPAGE_LINE", homepage, escape_nothing },
		{ "DESCRIPTION", deb822_description(pool, package->summary, package->description),
		  escape_nothing },
		{ 0 },
	};

	if (!template_fill(pool, asset_text("specs/source/debian/control"), escape_control, values,
			   &control, err) ||
	    !template_fill(pool, asset_text("specs/source/debian/rules"), escape_line, values,
			   &rules, err) ||
	    !debian_copyright(pool, package, &copyright, err))
		return false;
	members_add_file(pool, &members, "changelog", 0644, text_bytes(changelog));
	members_add_file(pool, &members, "control", 0644, text_bytes(control));
	members_add_file(pool, &members, "copyright", 0644, text_bytes(copyright));
	members_add_file(pool, &members, "manifest.json", 0644,
			 text_bytes(source_manifest(pool, package)));
	members_add_file(pool, &members, "rules", 0755, text_bytes(rules));
	members_add_file(pool, &members, "source/format", 0644, text_bytes(SOURCE_FORMAT "\n"));
	return bundle_tarball(pool, COMPRESSION_XZ, "debian/", members, package->time, tarball,
			      err);
}

/* Debian's policy asks for all three, so base/digest.h, which is SHA-256 alone, does not serve. */
static const struct checksum {
	const char *field;
	int algorithm;
} checksums[] = {
	{ "Checksums-Sha1", PGPHASHALGO_SHA1 },
	{ "Checksums-Sha256", PGPHASHALGO_SHA256 },
	{ "Files", PGPHASHALGO_MD5 },
};

static bool add_checksums(struct buffer *dsc, const struct checksum *checksum, struct names names,
			  const struct bytes *files, struct error *err)
{
	buffer_format(dsc, "%s:\n", checksum->field);
	for (size_t i = 0; i < names.count; i++) {
		DIGEST_CTX context = rpmDigestInit(checksum->algorithm, RPMDIGEST_NONE);
		void *hex = NULL;

		if (!context)
			return fail(err, "make it on a machine that is not in FIPS mode",
				    "a .dsc needs MD5 and SHA-1, which this system does not offer");
		rpmDigestUpdate(context, files[i].data, files[i].size);
		rpmDigestFinal(context, &hex, NULL, 1);
		buffer_format(dsc, " %s %zu %s\n", (char *)hex, files[i].size, names.items[i]);
		free(hex);
	}
	return true;
}

static bool write_note(struct pool *pool, struct bytes *tarball, struct error *err)
{
	struct members members = { 0 };

	members_add_file(pool, &members, "README", 0644, text_bytes(NOTE));
	return bundle_tarball(pool, COMPRESSION_XZ, "note/", members, NOTE_TIME, tarball, err);
}

/* dpkg-source unpacks a component into a directory of its name. */
static const char *source_path(struct pool *pool, const char *tarball_name)
{
	const char *component = text_capture(pool, tarball_name, "\\.orig-([^.]+)\\.tar\\.gz$");

	return component ? text_format(pool, "%s/source", component) : "source";
}

bool dsc_write(struct pool *pool, const struct package *package, struct bytes *files,
	       struct error *err)
{
	static const struct format first = { .file_names = { DSC_FIRST_NAMES } };
	static const struct format later = { .file_names = { DSC_LATER_NAMES } };
	bool is_later = dsc_is_later(&package->id);
	const char *required = names_join(pool, source_build_requires(pool, package).deb, ", ");
	const char *name = package->id.name, *arch = package->id.arch->debian;
	struct buffer dsc = { .pool = pool };
	struct names names;

	deb822_add_field(&dsc, "Format", SOURCE_FORMAT);
	deb822_add_field(&dsc, "Source", name);
	deb822_add_field(&dsc, "Binary", name);
	deb822_add_field(&dsc, "Architecture", arch);
	deb822_add_field(&dsc, "Version", package_full_version(pool, package));
	deb822_add_field(&dsc, "Maintainer", package->settings->maintainer);
	deb822_add_field(&dsc, "Homepage", package->url);
	deb822_add_field(&dsc, "Standards-Version", STANDARDS_VERSION);
	deb822_add_field(&dsc, "Build-Depends", required);
	buffer_format(&dsc, "Package-List:\n %s deb libs optional arch=%s\n", name, arch);
	if (!format_file_names(pool, is_later ? &later : &first, package, &names, err))
		return false;

	/* The last three files are the source, the debian directory and the .dsc. */
	size_t source = names.count - 3;

	names.count--;
	if (is_later && !write_note(pool, &files[0], err))
		return false;
	if (!source_tarball(pool, package, &files[source], err) ||
	    !write_debian(pool, package, required, source_path(pool, names.items[source]),
			  &files[source + 1], err))
		return false;
	for (size_t i = 0; i < COUNT(checksums); i++)
		if (!add_checksums(&dsc, &checksums[i], names, files, err))
			return false;
	files[names.count] = buffer_bytes(&dsc);
	return true;
}
