#include "urpack/builder/build.h"

#include "urpack/builder/source/source.h"
#include "urpack/builder/toolchain/toolchain.h"

static bool fetch_one(struct pool *pool, const struct build_options *options,
		      const struct plan *plan, struct fetched *result, struct error *err)
{
	struct sdk_download wanted[] = {
		plan->vendor.download,
		plan->umf.download,
		plan->request.conda ? pinned_compiler(options->manifest)
				    : (struct sdk_download){ 0 },
		plan->request.conda ? node_library_download(pool) : (struct sdk_download){ 0 },
	};
	struct cache_entry entry;

	result->item = plan->item;
	if (!source_get(pool, &options->cache, &plan->source, &result->source, err) ||
	    !patching_apply(pool, &options->cache, plan->patches, &result->source, err))
		return false;
	for (size_t i = 0; i < COUNT(wanted); i++) {
		struct cache_request request = pinned_request(pool, &wanted[i]);

		if (!wanted[i].what)
			continue;
		if (!cache_get(pool, &options->cache, &request, &entry, err))
			return false;
		names_add(pool, &result->others, wanted[i].what);
	}
	return true;
}

bool fetch_all(struct pool *pool, const struct build_options *options, struct items items,
	       struct fetched **results, struct error *err)
{
	struct plan *plans = pool_alloc(pool, items.count * sizeof(*plans));
	struct build_options elsewhere = *options;

	for (size_t i = 0; i < items.count; i++) {
		/* What this machine has says nothing of the one that will build. */
		elsewhere.named_sdk = plan_wants_conda(options, items.items[i]) ? NULL : SDK_PINNED;
		if (!plan_make(pool, &elsewhere, items.items[i], NULL, &plans[i], err))
			return false;
	}
	*results = pool_alloc(pool, items.count * sizeof(**results));
	for (size_t i = 0; i < items.count; i++)
		if (!fetch_one(pool, &elsewhere, &plans[i], &(*results)[i], err))
			return false;
	return true;
}
