/* Decides, from a manifest and its servers' tags, which pins should change. It writes nothing. */
#include "urpack/update/update.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/model/release_status.h"

/* A manifest with no items leaves the choice to each command line, so it may build any. */
static bool is_built(const struct manifest *manifest, const struct release *release)
{
	FOR_EACH(item, manifest->items)
		if (item->release == release)
			return true;
	return !manifest->items.count;
}

/* Why no newer tag can be looked for; NULL when one can. */
static const char *reason_to_skip(struct pool *pool, const struct release *release)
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

/* The release that a new one copies: of those built, the last before `version`, else the first. For
 * a NULL version, the last. NULL when there is none. */
static const struct release *model_release(const struct manifest *manifest, const char *version)
{
	const struct release *model = NULL;

	FOR_EACH(release, manifest->releases) {
		if (!is_built(manifest, release) || release->unavailable)
			continue;
		if (!model || !version || version_compare(release->version, version) < 0)
			model = release;
	}
	return model;
}

/* The newest release with a tag of that series. An older one only borrows it, as 2026.0 does. */
static const struct release *owner_of(const struct manifest *manifest, const char *series)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct release *owner = NULL;

	FOR_EACH(release, manifest->releases)
		if (series && text_equal(tag_series(&pool, release->tag), series))
			owner = release;
	return owner;
}

static void read_pair(const char *text, long *first, long *second)
{
	char *dot;

	*first = strtol(text, &dot, 10);
	*second = strtol(dot + 1, NULL, 10);
}

/* So far a tag's first number has counted Intel's years, and its second the releases of a year. */
static const char *likely_release(struct pool *pool, const struct manifest *manifest,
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

/* A series of tags is the source of one release, so no other may take it by mistake. */
static bool check_unclaimed(const struct manifest *manifest, const char *tag, const char *version,
			    struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *series = tag_series(&pool, tag);
	const struct release *owner = owner_of(manifest, series);
	const struct release *release = releases_find(manifest->releases, version);

	if (!owner || (release && text_equal(tag_series(&pool, release->tag), series)))
		return true;
	return fail(err, text_format(&pool, "use --oneapi %s, or another --tag", owner->version),
		    "%s belongs to oneAPI %s, whose tag is %s", tag, owner->version, owner->tag);
}

struct follower {
	struct pool *pool;
	const struct manifest *manifest;
	const struct follow_request *request;
	struct tag_listings listings;
};

static bool check_unmoved(const struct follower *follower, const struct release *release,
			  struct tags tags, struct error *err)
{
	const struct tag *tag = tags_find(tags, release->tag);
	struct pool *pool = follower->pool;

	if (!tag || !release->commit || text_equal(tag->commit, release->commit))
		return true;
	if (names_has(follower->request->accepted, tag->commit))
		return true;
	return fail(err,
		    text_format(pool,
				"find out from its publisher why; builds still use the pinned "
				"commit. If you trust the new one, add --accept %s",
				tag->commit),
		    "the tag %s of oneAPI %s has moved: it is pinned as %s, and %s now has %s",
		    tag->name, release->version, release->commit, url_public(pool, tag->git),
		    tag->commit);
}

static bool find_named_tag(const struct follower *follower, struct tags tags,
			   const struct tag **tag, struct error *err)
{
	struct names known = { 0 };

	*tag = tags_find(tags, follower->request->tag);
	if (*tag)
		return true;
	FOR_EACH(one, tags)
		if (tag_series(follower->pool, one->name))
			names_add(follower->pool, &known, one->name);
	return fail(err, names_advice(follower->pool, known, follower->request->tag),
		    "%s has no tag %s", url_public(follower->pool, tags.items[0].git),
		    follower->request->tag);
}

static bool is_pinned_to(const struct release *release, const struct tag *tag)
{
	if (!text_equal(release->tag, tag->name))
		return false;
	return release->commit ? text_equal(release->commit, tag->commit)
			       : release_is_pinned(release);
}

static bool follow_known(struct follower *follower, const struct release *release,
			 struct pin_change *change, struct error *err)
{
	bool tag_is_named = follower->request->tag && release->git;
	struct pool *pool = follower->pool;
	const struct tag *tag;
	struct tags tags;

	*change = (struct pin_change){ .state = PIN_SKIPPED,
				       .version = release->version,
				       .release = release,
				       .reason = tag_is_named ? NULL
							      : reason_to_skip(pool, release) };
	if (change->reason)
		return true;
	if (!tags_get(pool, &follower->listings, release->git, &tags, err) ||
	    !check_unmoved(follower, release, tags, err))
		return false;
	if (!tag_is_named)
		tag = tags_newest(tags, tag_series(pool, release->tag));
	else if (!find_named_tag(follower, tags, &tag, err))
		return false;
	if (!tag || (!tag_is_named && tag_compare(tag->name, release->tag) < 0)) {
		change->reason = text_format(pool, "%s has neither %s nor a later patch tag",
					     url_public(pool, release->git), release->tag);
		return true;
	}
	change->tag = tag;
	change->state = is_pinned_to(release, tag) ? PIN_CURRENT : PIN_UPDATED;
	return true;
}

static bool find_later(struct follower *follower, const struct release *model,
		       struct follow_result *result, struct error *err)
{
	struct pool *pool = follower->pool;
	struct tags tags;

	if (!model || reason_to_skip(pool, model))
		return true;
	if (!tags_get(pool, &follower->listings, model->git, &tags, err))
		return false;
	FOR_EACH(tag, tags) {
		const char *series = tag_series(pool, tag->name);

		if (series && version_compare(series, tag_series(pool, model->tag)) > 0 &&
		    tag == tags_newest(tags, series))
			LIST_ADD(pool, result->later,
				 { tag, likely_release(pool, follower->manifest, series, model) });
	}
	return true;
}

/* The tag that is suggested for the release. Any other needs --tag, as a wrong one would stay
 * pinned. */
static bool find_suggested_tag(struct follower *follower, struct pin_change *change,
			       struct error *err)
{
	struct follow_result found = { 0 };
	struct pool *pool = follower->pool;
	struct names others = { 0 };

	if (!find_later(follower, change->model, &found, err))
		return false;
	FOR_EACH(later, found.later) {
		if (text_equal(later->version, change->version))
			change->tag = later->tag;
		names_add(pool, &others,
			  text_format(pool, "%s (likely %s)", later->tag->name, later->version));
	}
	if (change->tag)
		return true;
	return fail(err, "wait for its tag, or name one with --tag",
		    "no tag of %s looks like that of oneAPI %s%s%s",
		    url_public(pool, change->model->git), change->version,
		    others.count ? "; it has " : "", names_join(pool, others, ", "));
}

static bool follow_new(struct follower *follower, struct pin_change *change, struct error *err)
{
	const char *version = follower->request->version;
	const struct release *model = model_release(follower->manifest, version);
	struct tags tags;

	*change = (struct pin_change){ .state = PIN_ADDED, .version = version, .model = model };
	if (!model || !model->git)
		return fail(err, "give the source of the latest release a \"git\" in the manifest",
			    "no git server is known that could have oneAPI %s", version);
	if (!follower->request->tag)
		return find_suggested_tag(follower, change, err);
	return tags_get(follower->pool, &follower->listings, model->git, &tags, err) &&
	       find_named_tag(follower, tags, &change->tag, err);
}

static bool follow_one(struct follower *follower, struct pin_change *change, struct error *err)
{
	const char *version = follower->request->version;
	const struct release *release;
	struct error unknown;

	if (!manifest_release(follower->manifest, version, &release, &unknown))
		return follow_new(follower, change, err) &&
		       check_unclaimed(follower->manifest, change->tag->name, version, err);
	if (!follow_known(follower, release, change, err))
		return false;
	if (!change->tag)
		return fail(err,
			    release->git ? "name the tag to pin with --tag"
					 : "give its source a \"git\" in the manifest",
			    "oneAPI %s cannot be updated: %s", version, change->reason);
	if (!is_built(follower->manifest, release))
		change->model = model_release(follower->manifest, version);
	return !follower->request->tag ||
	       check_unclaimed(follower->manifest, change->tag->name, version, err);
}

bool follow_tags(struct pool *pool, const struct manifest *manifest,
		 const struct follow_request *request, struct follow_result *result,
		 struct error *err)
{
	struct follower follower = { pool, manifest, request, { 0 } };
	struct names reasons = { 0 };

	*result = (struct follow_result){ 0 };
	if (request->version)
		return follow_one(&follower, LIST_ADD(pool, result->changes, { 0 }), err);
	FOR_EACH(release, manifest->releases) {
		if (!is_built(manifest, release))
			continue;

		struct pin_change *change = LIST_ADD(pool, result->changes, { 0 });

		if (!follow_known(&follower, release, change, err))
			return false;
		if (change->reason)
			names_add(pool, &reasons,
				  text_format(pool, "oneAPI %s: %s", change->version,
					      change->reason));
	}
	if (reasons.count == result->changes.count)
		return fail(err,
			    "give a release's source a \"git\" and a \"tag\" in the manifest, or "
			    "use --oneapi with --tag",
			    "no release can be followed (%s)", names_join(pool, reasons, "; "));
	return find_later(&follower, model_release(manifest, NULL), result, err);
}
