/* A pin that no build would accept is worse than the old one, so the mends are tried first. */
#include "urpack/update/update.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "urpack/builder/mends/mending.h"
#include "urpack/builder/source/source.h"

static struct items items_of(struct pool *pool, const struct manifest *manifest,
			     const struct release *release)
{
	struct items items = { 0 };

	FOR_EACH(item, manifest->items)
		if (item->release == release)
			LIST_ADD(pool, items, *item);
	if (!items.count)
		LIST_ADD(pool, items, { .backend = default_backend, .release = release });
	return items;
}

static bool check_release(struct pool *pool, const struct cache *cache,
			  const struct manifest *manifest, const struct release *release,
			  struct error *err)
{
	struct items items = items_of(pool, manifest, release);
	struct source_request request = { .release = release };
	struct source source;

	if (!source_get(pool, cache, &request, &source, err) ||
	    !patching_apply(pool, cache, release->patches, &source, err)) {
		log_warning("the mends could not be tried on %s: %s", release->tag, err->cause);
		return true;
	}
	FOR_EACH(item, items) {
		struct mending mending =
			mending_choose(pool, item->backend, release->mends_off, source.tree);

		if (!mending_enforce(&mending, release->version, err))
			return fail(
				err,
				"keep the present pin until a newer urpack knows this source. To "
				"pin it with those bugs, list the names under mends.off in the "
				"manifest",
				"%s is not pinned: %s", release->tag, err->cause);
	}
	return true;
}

bool update_check_mends(struct pool *pool, const struct manifest *changed,
			struct follow_result pins, struct error *err)
{
	struct cache cache = { 0 };

	if (!cache_keep_nothing(pool, &cache, err))
		return false;
	cache.directory = cache.overflow;
	FOR_EACH(change, pins.changes) {
		const struct release *release = releases_find(changed->releases, change->version);

		if ((change->state == PIN_UPDATED || change->state == PIN_ADDED) &&
		    !names_has(release->mends_off, MENDING_ALL) &&
		    !check_release(pool, &cache, changed, release, err))
			return false;
	}
	return true;
}
