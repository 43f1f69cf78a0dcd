#include "urpack/repo/intake/unversioned.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "urpack/repo/intake/reader.h"
#include "urpack/repo/intake/unversioned_file.h"
#include "urpack/repo/sign/rpm_signature.h"

struct unversioned_list LIST_OF(struct unversioned);

/* "oneapi-ur-cuda" of oneapi-ur-cuda-2025.3; NULL for anything but an adapter's package. */
static const char *stem_of(struct pool *pool, const struct entry *entry)
{
	if (!entry->backend || !text_ends(entry->name, text_format(pool, "-%s", entry->oneapi)))
		return NULL;
	return pool_copy(pool, entry->name, strlen(entry->name) - strlen(entry->oneapi) - 1);
}

static bool is_version_of(const struct entry *entry, const struct unversioned *package)
{
	return entry->kind == package->kind && text_equal(entry->name, package->name) &&
	       text_equal(entry->arch, package->arch);
}

/* One for each stem and architecture, as yet without a version. */
static bool list_wanted(struct pool *pool, const struct channel *channel,
			struct unversioned_list *wanted, struct error *err)
{
	FOR_EACH(entry, channel->entries) {
		const char *stem = stem_of(pool, entry);
		struct unversioned *package = NULL;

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
			     struct unversioned_list wanted)
{
	struct names required = names_split(pool, entry->brings, " ");

	FOR_EACH(package, wanted)
		if (is_version_of(entry, package))
			return !names_without(pool, required, package->adapters).count;
	return false;
}

static bool is_due(struct pool *pool, const struct listing *listing, const struct channel *channel,
		   const struct unversioned *package)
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
			   const char *distribution, struct unversioned *package)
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
			const struct unversioned *package, struct error *err)
{
	struct bytes content;
	struct entry entry;
	const char *name;

	if (!unversioned_write(pool, package, &name, &content, err) ||
	    !reader_read(pool, name, content, &entry, err) ||
	    !rpm_signature_add(pool, signer, &content, &entry, err))
		return fail_in(err, "%s", package->name);
	entry.brings = names_join(pool, package->adapters, " ");
	/* Out of the way of whoever publishes this site's packages/ to another site. */
	reader_set_apart(pool, &entry);
	listing_add(pool, &site->listing, &entry);
	return file_publish(path_join(pool, site->work, entry.path), 0644, content, err);
}

bool unversioned_update(struct pool *pool, struct site *site, const struct signer *signer,
			const struct package_settings *settings, struct error *err)
{
	struct listing *listing = &site->listing;
	struct channels channels = channels_of(pool, listing);

	FOR_EACH(channel, channels) {
		struct unversioned_list wanted = { 0 };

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
