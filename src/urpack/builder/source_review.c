#include "urpack/builder/source_review.h"

#include "lib/base/text.h"
#include "urpack/builder/source/source_interface.h"

/* Makes the remedy name the releases that the source does fit, if there are any. */
static void suggest_release(struct pool *pool, const struct manifest *manifest,
			    const struct release *refused, const char *tree, struct error *err)
{
	struct names options = { 0 };

	FOR_EACH(release, manifest->releases) {
		struct error misfit;
		const char *interface;

		if (release != refused && fit_knows_intel(release) &&
		    source_interface_read(pool, tree, release, NULL, &interface, &misfit))
			names_add(pool, &options,
				  text_format(pool, "--oneapi %s", release->version));
	}
	if (options.count)
		snprintf(err->remedy, sizeof(err->remedy),
			 "this source fits another release: add %s (in FLAGS= with make)",
			 names_join(pool, options, " or "));
}

bool source_review_run(struct pool *pool, const struct build_options *options,
		       const struct plan *plan, struct source_review *review, struct error *err)
{
	const struct release *release = plan->item.release;
	struct source *source = &review->source;

	if (!source_get(pool, &options->cache, &plan->source, source, err) ||
	    !patching_apply(pool, &options->cache, plan->patches, source, err))
		return false;
	if (!source_interface_read(pool, source->tree, release, plan->request.oneapi,
				   &review->interface, err)) {
		if (plan->source.given)
			suggest_release(pool, options->manifest, release, source->tree, err);
		return false;
	}
	review->mending = mending_choose(pool, plan->item.backend, plan->mends_off, source->tree);
	return mending_enforce(&review->mending, release->version, err);
}

bool source_review_is_local(const struct cache *cache, const struct plan *plan)
{
	FOR_EACH(patch, plan->patches)
		if (!patching_is_local(cache, patch))
			return false;
	return source_is_local(cache, &plan->source);
}
