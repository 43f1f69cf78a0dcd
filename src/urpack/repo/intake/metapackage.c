/*
 * The metapackages, such as oneapi-ur-cuda. Each channel has its own, which requires the channel's
 * adapters of one backend. It gets a new version when that set changes, and only then.
 */
#include <string.h>

#include "urpack/repo/intake/generated.h"

struct metapackage {
	const char *name;
	const char *arch;
	const struct backend *backend;
	struct names adapters; /* sorted */
	struct names oneapi_versions;
};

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
	return entry->brings && text_equal(entry->name, package->name) &&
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
			package = LIST_ADD(pool, *wanted, { .name = stem, .arch = entry->arch });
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

static bool add_metapackage(const struct package_maker *maker, const struct channel *channel,
			    const struct metapackage *package, struct names withdrawn,
			    struct error *err)
{
	struct pool *pool = maker->pool;
	const char *title = package->backend->title;
	const struct generated_package generated = {
		.kind = channel->kind,
		.name = package->name,
		.arch = package->arch,
		.distribution = channel->distribution,
		.summary = text_format(pool, "%s adapters for SYCL in Intel oneAPI", title),
		.description = text_format(
			pool,
			"This metapackage has no files. It brings the %s adapter for each release\n"
			"of oneAPI that its repository serves, and an upgrade brings those that "
			"are\n"
			"added later. The releases are now:\n %s",
			title, names_join(pool, package->oneapi_versions, "\n ")),
		.change = text_format(pool, "Bring the adapters for oneAPI %s.",
				      names_join(pool, package->oneapi_versions, ", ")),
		/* Not weak relations: images turn those off, and would silently get no adapter. */
		.required = package->adapters,
		/* New nodes cannot get these, and autoremove leaves them on the others. */
		.recommended = withdrawn,
	};
	struct entry *added;

	if (!generated_add(maker, &generated, &added, err))
		return false;
	added->brings = names_join(pool, package->adapters, " ");
	added->keeps = withdrawn.count ? names_join(pool, withdrawn, " ") : NULL;
	return true;
}

static bool update_metapackage(const struct package_maker *maker, const struct channel *channel,
			       const struct metapackage *package, struct error *err)
{
	struct pool *pool = maker->pool;
	const struct entry *last = NULL;
	struct names ever = { 0 };

	/* Withdrawn ones count: clients may have that one, and need a later one to move on. */
	FOR_EACH(entry, maker->site->listing.entries) {
		if (entry->kind != channel->kind || !is_version_of(entry, package) ||
		    !text_equal(entry_distribution(pool, entry), channel->distribution))
			continue;
		names_extend(pool, &ever, names_split(pool, entry->brings, " "));
		last = entry;
	}

	struct names withdrawn = names_without(pool, ever, package->adapters);

	if (last && !last->withdrawn &&
	    text_equal(last->brings, names_join(pool, package->adapters, " ")) &&
	    text_equal(last->keeps ? last->keeps : "", names_join(pool, withdrawn, " ")))
		return true;
	return add_metapackage(maker, channel, package, withdrawn, err);
}

bool metapackages_update(const struct package_maker *maker, struct error *err)
{
	struct listing *listing = &maker->site->listing;
	struct channels channels = channels_of(maker->pool, listing);

	FOR_EACH(channel, channels) {
		struct metapackages wanted = { 0 };

		if (!list_wanted(maker->pool, channel, &wanted, err))
			return false;
		FOR_EACH(entry, channel->entries)
			if (entry->brings && !can_be_installed(maker->pool, entry, wanted))
				listing_find(listing, entry->path)->withdrawn = true;
		FOR_EACH(package, wanted)
			if (!generated_name_is_taken(channel, package->name) &&
			    !update_metapackage(maker, channel, package, err))
				return false;
	}
	return true;
}
