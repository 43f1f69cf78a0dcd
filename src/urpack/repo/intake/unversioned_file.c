#include "urpack/repo/intake/unversioned_file.h"

#include <rpm/rpmds.h>

#include "lib/archive/deb822.h"
#include "lib/archive/deb_file.h"
#include "lib/archive/rpm_file.h"
#include "lib/base/url.h"

static const char *summary_of(struct pool *pool, const struct unversioned *package)
{
	return text_format(pool, "%s adapters for SYCL in Intel oneAPI", package->backend->title);
}

static const char *description_of(struct pool *pool, const struct unversioned *package)
{
	return text_format(
		pool,
		"This metapackage has no files. It brings the %s adapter for each release\n"
		"of oneAPI that its repository serves, and an upgrade brings those that are\n"
		"added later. The releases are now:\n %s",
		package->backend->title, names_join(pool, package->oneapi_versions, "\n "));
}

static const char *url_of(struct pool *pool, const struct unversioned *package)
{
	return package->settings->url ? url_public(pool, package->settings->url) : NULL;
}

static bool write_rpm(struct pool *pool, const struct unversioned *package, const char *version,
		      struct bytes *content, struct error *err)
{
	struct rpm_file file = rpm_file_begin(pool);

	file.name = package->name;
	file.version = package->version;
	file.release = package->release;
	file.arch = package->arch;
	file.summary = summary_of(pool, package);
	file.description = description_of(pool, package);
	file.vendor = package->settings->vendor;
	file.packager = package->settings->maintainer;
	file.licence = "Apache-2.0";
	file.url = url_of(pool, package);
	file.time = package->time;
	file.compression = COMPRESSION_GZIP;
	/* Not weak relations: images turn those off, and would get no adapter and no error. */
	FOR_EACH(adapter, package->adapters)
		LIST_ADD(pool, file.requirements, { *adapter, RPMSENSE_ANY, "" });
	/* Without this tag, a package is taken for a source package. */
	rpm_put_text(&file, RPMTAG_SOURCERPM,
		     text_format(pool, "%s-%s.src.rpm", file.name, version));
	rpm_add_number(&file, RPMTAG_CHANGELOGTIME, (uint32_t)file.time);
	rpm_add_text(&file, RPMTAG_CHANGELOGNAME,
		     text_format(pool, "%s - %s", file.packager, version));
	rpm_add_text(&file, RPMTAG_CHANGELOGTEXT,
		     text_format(pool, "- Bring the adapters for oneAPI %s.",
				 names_join(pool, package->oneapi_versions, ", ")));
	return rpm_file_finish(&file, content, err);
}

static bool write_deb(struct pool *pool, const struct unversioned *package, const char *version,
		      struct bytes *content, struct error *err)
{
	struct buffer fields = { .pool = pool };
	struct members control = { 0 }, no_files = { 0 };

	deb822_add_field(&fields, "Package", package->name);
	deb822_add_field(&fields, "Version", version);
	deb822_add_field(&fields, "Architecture", package->arch);
	deb822_add_field(&fields, "Maintainer", package->settings->maintainer);
	deb822_add_field(&fields, "Depends", names_join(pool, package->adapters, ", "));
	deb822_add_field(&fields, "Section", "metapackages");
	deb822_add_field(&fields, "Priority", "optional");
	deb822_add_field(&fields, "Homepage", url_of(pool, package));
	deb822_add_field(
		&fields, "Description",
		deb822_description(pool, summary_of(pool, package), description_of(pool, package)));
	members_add_file(pool, &control, "control", 0644, buffer_bytes(&fields));
	return deb_file_write(pool, control, no_files, COMPRESSION_GZIP, package->time, content,
			      err);
}

bool unversioned_write(struct pool *pool, const struct unversioned *package, const char **file_name,
		       struct bytes *content, struct error *err)
{
	const char *version = text_format(pool, "%s-%s", package->version, package->release);

	if (package->kind == ENTRY_RPM) {
		*file_name =
			text_format(pool, "%s-%s.%s.rpm", package->name, version, package->arch);
		return write_rpm(pool, package, version, content, err);
	}
	*file_name = text_format(pool, "%s_%s_%s.deb", package->name, version, package->arch);
	return write_deb(pool, package, version, content, err);
}
