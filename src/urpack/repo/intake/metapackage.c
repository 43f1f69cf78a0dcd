/*
 * The metapackages, such as oneapi-ur-cuda. Each channel has its own, which requires the channel's
 * adapters of one backend. It gets a new version when that set changes, and only then.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <rpm/rpmds.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/url.h"
#include "urpack/archive/deb822.h"
#include "urpack/archive/deb_file.h"
#include "urpack/archive/rpm_file.h"
#include "urpack/repo/intake/intake.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/sign/rpm_signature.h"

struct metapackage {
	enum entry_kind kind; /* ENTRY_RPM or ENTRY_DEB */
	const char *name;
	const char *version;
	const char *release;
	const char *arch; /* as that package manager spells it */
	const struct backend *backend;
	struct names adapters; /* sorted */
	struct names oneapi_versions;
	const struct package_settings *settings;
	time_t time;
};

static const char *summary_of(struct pool *pool, const struct metapackage *package)
{
	return text_format(pool, "%s adapters for SYCL in Intel oneAPI", package->backend->title);
}

static const char *description_of(struct pool *pool, const struct metapackage *package)
{
	return text_format(
		pool,
		"This metapackage has no files. It brings the %s adapter for each release\n"
		"of oneAPI that its repository serves, and an upgrade brings those that are\n"
		"added later. The releases are now:\n %s",
		package->backend->title, names_join(pool, package->oneapi_versions, "\n "));
}

static const char *url_of(struct pool *pool, const struct metapackage *package)
{
	return package->settings->url ? url_public(pool, package->settings->url) : NULL;
}

static bool write_rpm(struct pool *pool, const struct metapackage *package, const char *version,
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

static bool write_deb(struct pool *pool, const struct metapackage *package, const char *version,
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

static bool metapackage_write(struct pool *pool, const struct metapackage *package,
			      const char **file_name, struct bytes *content, struct error *err)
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

struct metapackages LIST_OF(struct metapackage);

/* "oneapi-ur-cuda" of oneapi-ur-cuda-2025.3; NULL for anything but an adapter's package. */
static const char *stem_of(struct pool *pool, const struct entry *entry)
{
	if (!entry->backend || !text_ends(entry->name, text_format(pool, "-%s", entry->oneapi)))
		return NULL;
	return pool_copy(pool, entry->name, strlen(entry->name) - strlen(entry->oneapi) - 1);
}

static bool is_version_of(const struct entry *entry, const struct metapackage *package)
{
	return entry->kind == package->kind && text_equal(entry->name, package->name) &&
	       text_equal(entry->arch, package->arch);
}

/* One for each stem and architecture, as yet without a version. */
static bool list_wanted(struct pool *pool, const struct channel *channel,
			struct metapackages *wanted, struct error *err)
{
	FOR_EACH(entry, channel->entries) {
		const char *stem = stem_of(pool, entry);
		struct metapackage *package = NULL;

		if (!stem)
			continue;
		FOR_EACH(earlier, *wanted)
			if (text_equal(earlier->name, stem) &&
			    text_equal(earlier->arch, entry->arch))
				package = earlier;
		if (!package)
			package = LIST_ADD(
				pool, *wanted,
				{ .kind = channel->kind, .name = stem, .arch = entry->arch });
		if (!backend_find(entry->backend, &package->backend, err))
			return false;
		names_add(pool, &package->adapters, entry->name);
		names_add(pool, &package->oneapi_versions, entry->oneapi);
	}
	FOR_EACH(package, *wanted) {
		package->adapters = names_sorted(pool, package->adapters);
		package->oneapi_versions = names_sorted(pool, package->oneapi_versions);
	}
	return true;
}

static bool can_be_installed(struct pool *pool, const struct entry *entry,
			     struct metapackages wanted)
{
	struct names required = names_split(pool, entry->brings, " ");

	FOR_EACH(package, wanted)
		if (is_version_of(entry, package))
			return !names_without(pool, required, package->adapters).count;
	return false;
}

static bool is_due(struct pool *pool, const struct listing *listing, const struct channel *channel,
		   const struct metapackage *package)
{
	const struct entry *last = NULL;

	FOR_EACH(entry, channel->entries) {
		if (entry->kind != package->kind || !text_equal(entry->name, package->name) ||
		    entry->brings)
			continue;
		log_step("not making %s, since the site has a package of that name: %s",
			 package->name, entry->path);
		return false;
	}
	/* Withdrawn ones count: clients may have that one, and need a later one to move on. */
	FOR_EACH(entry, listing->entries)
		if (entry->brings && is_version_of(entry, package) &&
		    text_equal(entry_distribution(pool, entry), channel->distribution))
			last = entry;
	return !last || last->withdrawn ||
	       !text_equal(last->brings, names_join(pool, package->adapters, " "));
}

/*
 * The date, so that clients also upgrade from a site that was started anew; and above all that the
 * site has had in any channel, whatever the clock says.
 */
static void choose_version(struct pool *pool, const struct listing *listing,
			   const char *distribution, struct metapackage *package)
{
	struct tm parts;
	char today[16];

	strftime(today, sizeof(today), "%Y%m%d", gmtime_r(&package->time, &parts));

	unsigned long date = strtoul(today, NULL, 10), number = 1;

	FOR_EACH(entry, listing->entries) {
		if (!entry->brings || !is_version_of(entry, package))
			continue;

		char *rest;
		unsigned long its_date = strtoul(entry->version, &rest, 10);

		if (*rest == '-' && its_date >= date) {
			date = its_date;
			number = strtoul(rest + 1, NULL, 10) + 1;
		}
	}
	package->version = text_format(pool, "%lu", date);
	package->release = distribution ? text_format(pool, "%lu.%s", number, distribution)
					: text_format(pool, "%lu", number);
}

static bool add_package(struct pool *pool, struct site *site, const struct signer *signer,
			const struct metapackage *package, struct error *err)
{
	struct bytes content;
	struct entry entry;
	const char *name;

	if (!metapackage_write(pool, package, &name, &content, err) ||
	    !reader_read(pool, name, content, &entry, err) ||
	    !rpm_signature_add(pool, signer, &content, &entry, err))
		return fail_in(err, "%s", package->name);
	entry.brings = names_join(pool, package->adapters, " ");
	/* Out of the way of whoever publishes this site's packages/ to another site. */
	reader_set_apart(pool, &entry);
	listing_add(pool, &site->listing, &entry);
	return file_publish(path_join(pool, site->work, entry.path), 0644, content, err);
}

bool metapackages_update(struct pool *pool, struct site *site, const struct signer *signer,
			 const struct package_settings *settings, struct error *err)
{
	struct listing *listing = &site->listing;
	struct channels channels = channels_of(pool, listing);

	FOR_EACH(channel, channels) {
		struct metapackages wanted = { 0 };

		if (!list_wanted(pool, channel, &wanted, err))
			return false;
		FOR_EACH(entry, channel->entries)
			if (entry->brings && !can_be_installed(pool, entry, wanted))
				listing_find(listing, entry->path)->withdrawn = true;
		FOR_EACH(package, wanted) {
			if (!is_due(pool, listing, channel, package))
				continue;
			package->settings = settings;
			package->time = time(NULL);
			choose_version(pool, listing, channel->distribution, package);
			if (!add_package(pool, site, signer, package, err))
				return false;
		}
	}
	return true;
}
