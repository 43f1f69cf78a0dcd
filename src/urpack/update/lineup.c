#include "urpack/update/lineup.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "urpack/update/tags.h"

bool lineup_builds(const struct manifest *manifest, const struct release *release)
{
	FOR_EACH(item, manifest->items)
		if (item->release == release)
			return true;
	return !manifest->items.count;
}

const char *lineup_obstacle(struct pool *pool, const struct release *release)
{
	if (release->unavailable)
		return release->unavailable;
	if (!release->git)
		return "its source names no git server";
	if (!release->tag)
		return "its source names no tag";
	if (!tag_series(pool, release->tag))
		return text_format(pool, "%s is not a tag of three numbers", release->tag);
	return NULL;
}

const struct release *lineup_model(const struct manifest *manifest, const char *version)
{
	const struct release *model = NULL;

	FOR_EACH(release, manifest->releases) {
		if (!lineup_builds(manifest, release) || release->unavailable)
			continue;
		if (!model || !version || version_compare(release->version, version) < 0)
			model = release;
	}
	return model;
}

static const struct release *owner_of(const struct manifest *manifest, const char *series)
{
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(release, manifest->releases)
		if (series && text_equal(tag_series(&pool, release->tag), series))
			return release;
	return NULL;
}

static void read_pair(const char *text, long *first, long *second)
{
	char *dot;

	*first = strtol(text, &dot, 10);
	*second = strtol(dot + 1, NULL, 10);
}

/* So far a tag's first number has counted Intel's years, and its second the releases of a year. */
const char *lineup_likely_release(struct pool *pool, const struct manifest *manifest,
				  const char *series, const struct release *known)
{
	const struct release *owner = owner_of(manifest, series);
	long major, minor, known_major, known_minor, year, number;

	if (owner)
		return owner->version;
	read_pair(series, &major, &minor);
	read_pair(tag_series(pool, known->tag), &known_major, &known_minor);
	read_pair(known->version, &year, &number);
	if (major == known_major)
		return text_format(pool, "%ld.%ld", year, number + minor - known_minor);
	return text_format(pool, "%ld.%ld", year + major - known_major, minor);
}

bool lineup_check_unclaimed(const struct manifest *manifest, const char *tag, const char *version,
			    struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct release *owner = owner_of(manifest, tag_series(&pool, tag));

	if (!owner || text_equal(owner->version, version))
		return true;
	return fail(err, text_format(&pool, "use --oneapi %s, or another --tag", owner->version),
		    "%s belongs to oneAPI %s, whose tag is %s", tag, owner->version, owner->tag);
}
