#include "urpack/pack/package.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/names.h"
#include "lib/base/template.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "lib/model/package_version.h"
#include "lib/model/provenance.h"
#include "urpack/builder/backend/builder.h"

#define OUR_LICENCE "Apache-2.0"

/* Only the title counts: further down, a vendor's own terms may quote any other licence. */
static const char *identify_licence(struct pool *pool, const char *text)
{
	const char *start = pool_copy(pool, text, strnlen(text, 400));
	const char *title = names_join(pool, names_split(pool, start, " \t\r\n="), " ");

	if (text_matches(title, "^[^.]* is under the Apache License v2\\.0 with LLVM Exceptions"))
		return "Apache-2.0 WITH LLVM-exception";
	if (text_starts(title, "Apache License Version 2.0"))
		return strstr(text, "LLVM Exceptions") ? "Apache-2.0 WITH LLVM-exception"
						       : "Apache-2.0";
	return "LicenseRef-see-licence-file";
}

/* `content` is the library's licence file; empty when it is not known. */
static struct licence licence_describe(struct pool *pool, struct bytes content)
{
	struct licence licence = { .text = asset_text("src/urpack/pack/templates/unknown-licence"),
				   .library = "LicenseRef-unknown" };

	if (content.size) {
		licence.text = pool_copy(pool, content.data, content.size);
		licence.library = identify_licence(pool, licence.text);
	}
	licence.package = text_equal(licence.library, OUR_LICENCE)
				  ? OUR_LICENCE
				  : text_format(pool, "%s AND " OUR_LICENCE, licence.library);
	return licence;
}

/* To rpm and dpkg alike, what follows a tilde sorts before the release itself. */
static const char *version_of(struct pool *pool, const struct release *release)
{
	const char *suffix = text_capture(pool, text_lower(pool, release->tag ? release->tag : ""),
					  "[-._0-9]((rc|alpha|beta|pre)[-._0-9]*)$");

	if (!suffix)
		return text_format(pool, "%s" PACKAGE_VERSION_SUFFIX, release->version);
	return text_format(pool, "%s~%s" PACKAGE_VERSION_SUFFIX, release->version,
			   names_join(pool, names_split(pool, suffix, "-._"), ""));
}

struct package_identity package_identify(struct pool *pool, const struct package_settings *settings,
					 struct item item, const struct arch *arch,
					 const char *release)
{
	if (!release)
		release = item.package_release ? item.package_release : "1";
	return (struct package_identity){
		.name = item_package_name(pool, settings, item),
		.stem = text_format(pool, "%s-%s", settings->name, item.backend->name),
		.oneapi_version = item.release->version,
		.version = version_of(pool, item.release),
		.release = release,
		.arch = arch,
	};
}

static bool write_description(struct pool *pool, struct package *package, struct error *err)
{
	const struct artifact *artifact = package->artifact;
	const struct backend_builder *builder = builder_of(artifact->item.backend);
	const char *major =
		builder->runtime_major ? builder->runtime_major(pool, artifact->needed) : NULL;
	const char *driver = artifact->floors.driver;
	const struct template_value values[] = {
		{ "NAME", package->id.name, NULL },
		{ "ONEAPI", package->id.oneapi_version, NULL },
		{ "TITLE", artifact->item.backend->title, NULL },
		{ "DEVICES", artifact->item.backend->devices, NULL },
		{ 0 },
	};
	const char *text;

	if (!template_fill(pool,
			   asset_text(package->options.layout == LAYOUT_OWNED
					      ? "src/urpack/pack/templates/description-owned"
					      : "src/urpack/pack/templates/description-hooks"),
			   escape_line, values, &text, err))
		return false;
	if (driver)
		text = text_format(pool, "%s\nTo run programs it needs NVIDIA driver %s or newer.",
				   text, driver);
	if (major)
		text = text_format(
			pool, "%s\nIt is built for %s %s, and runs with no other major version.",
			text, builder->runtime_name, major);
	if (!artifact->guarded)
		text = text_format(pool, "%s\n\n%s", text_trim(pool, text),
				   asset_text("src/urpack/pack/templates/description-unguarded"));
	package->description = text_trim(pool, text);
	return true;
}

static bool is_version_of(struct pool *pool, const char *version, const char *oneapi_version)
{
	const char *pattern = "^([0-9]+\\.[0-9]+)(~[a-z0-9]+)?(\\.urpack[0-9.]+)?$";

	return version && text_equal(text_capture(pool, version, pattern), oneapi_version);
}

bool package_describe(struct pool *pool, const struct package_settings *settings,
		      const struct artifact *artifact, struct package_options options,
		      struct package *package, struct error *err)
{
	*package = (struct package){
		.id = package_identify(pool, settings, artifact->item, artifact->arch,
				       options.release),
		.options = options,
		.settings = settings,
		.artifact = artifact,
		.summary =
			text_format(pool, "%s adapter for SYCL in Intel oneAPI %s",
				    artifact->item.backend->title, artifact->item.release->version),
		.url = settings->url ? url_public(pool, settings->url) : NULL,
		.licence = licence_describe(pool, artifact->licence),
		.provenance = json_format(pool, json_keep(pool, artifact_provenance(artifact))),
	};
	/* A source rpm keeps its version, and looks for it, whichever urpack rebuilds it. */
	if (is_version_of(pool, options.enclosing_version, package->id.oneapi_version))
		package->id.version = options.enclosing_version;
	/*
	 * The first source rpms unpack every rpm that their build makes, and rpmbuild refuses a
	 * file that their spec does not list. So they get no file that came later.
	 */
	if (text_equal(options.enclosing_rpm, package->id.name)) {
		package->options.node_program = NULL;
		package->omits_record = true;
	}
	return write_description(pool, package, err);
}

void package_set_changelog(struct package *package, struct release_records changelog)
{
	package->changelog = changelog;
	package->id.release = changelog.items[0].release;
	package->time = changelog.items[0].time;
}

const char *package_distribution(const char *release)
{
	return strchrnul(release, '.');
}

const char *package_full_version(struct pool *pool, const struct package *package)
{
	return text_format(pool, "%s-%s", package->id.version, package->id.release);
}

struct receipt package_receipt(struct pool *pool, const struct package *package,
			       enum receipt_placer placer)
{
	const struct artifact *artifact = package->artifact;

	return (struct receipt){
		.package = package->id.name,
		.version = package_full_version(pool, package),
		.placed_by = placer,
		.oneapi_version = package->id.oneapi_version,
		.file_name = artifact->file_name,
		.sha256 = artifact->sha256,
		.start_sha256 = receipt_start_sha256(pool, artifact->library),
	};
}
