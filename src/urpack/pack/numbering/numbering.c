#include "urpack/pack/numbering/numbering.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/provenance.h"
#include "urpack/io/digest.h"
#include "urpack/pack/numbering/changes.h"
#include "urpack/pack/scripts/place_program.h"

#define NAME_THE_SITE "name the directory that 'urpack repo --output' writes"

bool numbering_load_site(struct pool *pool, const char *site, struct entries *published,
			 struct error *err)
{
	const char *path = path_join(pool, site, LISTING_FILE);
	struct listing listing;

	*published = (struct entries){ 0 };
	if (text_matches(site, "^https?://"))
		return fail_usage(err,
				  "download its " LISTING_FILE " into a directory, and name that",
				  "--site takes a directory, not an address");
	if (access(path, F_OK) == 0) {
		if (!listing_load(pool, path, &listing, err))
			return false;
		*published = listing.entries;
		return true;
	}
	if (errno != ENOENT)
		return fail(err, NAME_THE_SITE, "cannot read %s: %m", path);
	if (path_find(pool, site, "packages/*", "*.rpm", "*.deb", NULL))
		return fail(err, NAME_THE_SITE, "%s holds packages, but no " LISTING_FILE, site);
	return true;
}

static unsigned long number_of(const char *release)
{
	return strtoul(release, NULL, 10);
}

/* Each distribution has its own release numbers, but its clients also saw those with no suffix. */
static bool precedes(const char *release, const struct package_identity *id)
{
	const char *distribution = package_distribution(release);

	return !*distribution || text_equal(distribution, package_distribution(id->release));
}

/* The release of the package that a file belongs to; NULL for a file of another package. */
static const char *release_of(const struct entry *entry, const struct package_identity *id)
{
	const char *dash = entry->version ? strrchr(entry->version, '-') : NULL;

	if (text_equal(json_get_text(entry->release, "name"), id->name))
		return json_get_text(entry->release, "release");
	return dash && text_equal(entry->name, id->name) ? dash + 1 : NULL;
}

/* With `related_only` false, every distribution counts. */
static unsigned long highest_number(struct entries published, const struct package_identity *id,
				    bool related_only)
{
	unsigned long highest = 0;

	FOR_EACH(entry, published) {
		const char *release = release_of(entry, id);

		if (!release || (related_only && !precedes(release, id)))
			continue;
		if (number_of(release) > highest)
			highest = number_of(release);
	}
	return highest;
}

const char *numbering_next_release(struct pool *pool, struct entries published,
				   const struct package_identity *id)
{
	const char *distribution = package_distribution(id->release);
	/* A plain number goes to the clients of every distribution. */
	unsigned long highest = highest_number(published, id, *distribution != '\0');

	if (number_of(id->release) > highest)
		return id->release;
	return text_format(pool, "%lu%s", highest + 1, distribution);
}

void numbering_raise(struct pool *pool, struct package_identity *id, unsigned long lowest)
{
	if (number_of(id->release) < lowest)
		id->release = text_format(pool, "%lu%s", lowest, package_distribution(id->release));
}

static int newest_first(const void *one, const void *other)
{
	const struct release_record *first = one, *second = other;

	return strverscmp(second->release, first->release);
}

/* The releases that the identity's clients were offered, withdrawn ones too; newest first. */
static struct release_records published_history(struct pool *pool, struct entries published,
						const struct package_identity *id)
{
	struct release_records history = { 0 };
	struct names releases = { 0 };

	FOR_EACH(entry, published) {
		struct release_record record;

		if (!record_read(pool, entry->release, &record))
			continue;
		if (!text_equal(record.name, id->name) || !text_equal(record.arch, id->arch->name))
			continue;
		if (!precedes(record.release, id) || names_has(releases, record.release))
			continue;
		names_add(pool, &releases, record.release);
		LIST_ADD(pool, history, record);
	}
	if (history.count)
		qsort(history.items, history.count, sizeof(*history.items), newest_first);
	return history;
}

/* Whether the site has a later release with no release.json, as the first urpack wrote them. */
static bool has_later_without_record(struct entries published, const struct package_identity *id,
				     unsigned long number)
{
	FOR_EACH(entry, published) {
		const char *release = release_of(entry, id);

		if (release && entry->backend && !entry->release && precedes(release, id) &&
		    number_of(release) > number)
			return true;
	}
	return false;
}

/* Whether the newest release in `history` can stand for a build with this fingerprint. */
static bool published_is_current(struct entries published, struct release_records history,
				 const struct package_identity *id, const char *fingerprint)
{
	const struct release_record *newest = history.items;

	if (!history.count || !text_equal(newest->fingerprint, fingerprint))
		return false;
	if (!text_equal(package_distribution(newest->release), package_distribution(id->release)))
		return false;
	/* A higher number in the manifest or on the command line asks for a new release. */
	if (number_of(id->release) > number_of(newest->release))
		return false;
	return !has_later_without_record(published, id, number_of(newest->release));
}

bool numbering_site_has_file(struct entries published, const char *name, const char *release)
{
	FOR_EACH(entry, published) {
		if (!text_equal(path_name(entry->path), name))
			continue;
		/* A tar's or an installer's name holds no release number. */
		if (entry->version || text_equal(json_get_text(entry->release, "release"), release))
			return true;
	}
	return false;
}

static void add_templates(struct digest *digest)
{
	for (const struct asset *asset = assets; asset->path; asset++)
		if (text_starts(asset->path, "specs/installer/") ||
		    text_starts(asset->path, "specs/prefix/") ||
		    text_starts(asset->path, "src/urpack/pack/") ||
		    text_starts(asset->path, "specs/hooks/"))
			digest_add_field(digest, asset->content.data);
	digest_add_field(digest, place_program_checksum());
}

/*
 * The library, its source, and all that is put around it. Not the time, the compression, the way by
 * which the source came or the tools: a newer CMake that gives the same library changes nothing.
 */
static const char *fingerprint_of(struct pool *pool, const struct package *package)
{
	const struct package_settings *settings = package->settings;
	struct artifact artifact = *package->artifact;
	struct digest *digest = digest_begin(pool);

	artifact.toolchain = NULL;
	if (artifact.source)
		artifact.source = json_keep(
			pool,
			json_pack("{sO* sO* sO*}", "tag", json_object_get(artifact.source, "tag"),
				  "commit", json_object_get(artifact.source, "commit"), "tree",
				  json_object_get(artifact.source, "tree_sha256")));

	const char *const fields[] = {
		json_format(pool, json_keep(pool, artifact_provenance(&artifact))),
		package->id.version,
		package->description,
		package->licence.text,
		package->url,
		settings->maintainer,
		settings->vendor,
		names_join(pool, settings->oneapi_roots, "\n"),
		artifact.item.release->umf_version,
	};

	for (size_t i = 0; i < COUNT(fields); i++)
		digest_add_field(digest, fields[i]);
	FOR_EACH(entry, artifact.item.changelog)
		digest_add_field(digest,
				 text_format(pool, "%lld %s", (long long)entry->date, entry->text));
	add_templates(digest);
	return digest_end(pool, digest);
}

bool numbering_choose_release(struct pool *pool, struct entries published, unsigned long lowest,
			      struct package *package)
{
	struct package_identity *id = &package->id;
	struct release_records history = published_history(pool, published, id), changelog = { 0 };
	const char *fingerprint = fingerprint_of(pool, package);

	if (published_is_current(published, history, id, fingerprint)) {
		package_set_changelog(package, history);
		return true;
	}
	numbering_raise(pool, id, lowest);

	struct release_record record = {
		.name = id->name,
		.version = id->version,
		.release = numbering_next_release(pool, published, id),
		.arch = id->arch->name,
		.glibc = package->artifact->floors.glibc,
		.fingerprint = fingerprint,
		.library = package->artifact->sha256,
	};

	changes_describe(pool, package->artifact, history.items, package->options.epoch, &record);
	LIST_ADD(pool, changelog, record);
	FOR_EACH(earlier, history)
		LIST_ADD(pool, changelog, *earlier);
	package_set_changelog(package, changelog);
	return false;
}
