#include "urpack/builder/compile/work.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/builder/source/patching.h"
#include "urpack/builder/source/source_interface.h"
#include "urpack/builder/toolchain/pinned.h"
#include "urpack/builder/toolchain/umf.h"

static bool download(struct pool *pool, const struct cache *cache,
		     const struct sdk_download *wanted, const char **prefix, struct error *err)
{
	struct cache_request request = pinned_request(pool, wanted);
	struct cache_entry entry;

	if (!cache_get(pool, cache, &request, &entry, err))
		return false;
	*prefix = entry.tree;
	return true;
}

static bool get_sdks(struct pool *pool, const struct cache *cache, struct work *work,
		     struct error *err)
{
	const struct plan *plan = work->plan;
	const struct backend_builder *builder = plan->item.backend->builder;
	const char *prefix;

	work->vendor = plan->vendor.sdk;
	work->umf = plan->umf.sdk;
	work->guard.backend = plan->item.backend;
	if (!work->vendor.root &&
	    (!download(pool, cache, &plan->vendor.download, &prefix, err) ||
	     !builder->open_download(pool, &plan->request, prefix, &work->vendor, err)))
		return false;
	if (work->umf.root)
		return true;
	return download(pool, cache, &plan->umf.download, &prefix, err) &&
	       umf_open_download(pool, &plan->request, prefix, &work->umf, err);
}

static bool get_compiler(struct pool *pool, const struct build_options *options, struct work *work,
			 struct error *err)
{
	struct sdk_download compiler = pinned_compiler(options->manifest);
	const char *prefix;

	if (!work->plan->request.conda)
		return true;
	return download(pool, &options->cache, &compiler, &prefix, err) &&
	       tools_use_conda(pool, prefix, &work->tools, err);
}

static bool choose_tracing(struct pool *pool, enum tracing wanted, struct work *work,
			   struct error *err)
{
	bool has_xpti = path_find(pool, work->source.tree, "xpti/src/xpti_proxy.cpp", NULL);

	if (wanted == TRACING_OFF)
		return true;
	work->job.tracing = has_xpti && work->vendor.can_trace;
	if (work->job.tracing || wanted == TRACING_AUTO)
		return true;
	return has_xpti ? fail(err, "check the manifest's toolchain",
			       "--tracing on, but the toolkit lacks the headers for it")
			: fail(err,
			       "give --source all of intel/llvm, or xpti beside unified-runtime",
			       "--tracing on, but the source has no xpti directory");
}

static void choose_mends(struct pool *pool, struct work *work)
{
	work->mending = mending_choose(pool, work->plan->item.backend, work->plan->mends_off,
				       work->source.tree);
	if (work->mending.unrecognised.count)
		log_step("%s goes without the mends that do not recognise its source: %s",
			 work->name, names_join(pool, work->mending.unrecognised, ", "));
}

bool work_gather(struct pool *pool, const struct build_options *options, struct work *work,
		 struct error *err)
{
	const struct plan *plan = work->plan;

	work->name = item_package_name(pool, &options->manifest->package, plan->item);
	if (!source_get(pool, &options->cache, &plan->source, &work->source, err) ||
	    !patching_apply(pool, &options->cache, plan->patches, &work->source, err) ||
	    !source_interface_read(pool, work->source.tree, plan->item.release,
				   plan->request.oneapi, &work->guard.interface, err) ||
	    !get_sdks(pool, &options->cache, work, err) || !get_compiler(pool, options, work, err))
		return false;
	choose_mends(pool, work);
	work->job = (struct cmake_job){
		.backend = plan->item.backend,
		.source_tree = work->source.tree,
		.guard = work->guard,
		.mending = &work->mending,
		.tools = &work->tools,
		.vendor = &work->vendor,
		.umf = &work->umf,
		.unity = options->unity,
		.debug_symbols = options->debug_symbols,
	};
	return choose_tracing(pool, plan->request.tracing, work, err);
}
