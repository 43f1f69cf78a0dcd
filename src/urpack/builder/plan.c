#include "urpack/builder/plan.h"

#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/builder/source/mending.h"
#include "urpack/builder/source/patching.h"
#include "urpack/builder/toolchain/umf.h"

bool plan_wants_conda(const struct build_options *options, struct item item)
{
	return text_equal(options->toolchain ? options->toolchain : item.toolchain, "conda");
}

bool plan_make(struct pool *pool, const struct build_options *options, struct item item,
	       const struct oneapi *oneapi, struct plan *plan, struct error *err)
{
	const struct backend_builder *builder = item.backend->builder;

	*plan = (struct plan){
		.item = item,
		.request = { .manifest = options->manifest,
			     .release = item.release,
			     .oneapi = oneapi,
			     .toolkit = options->toolkit,
			     .conda = plan_wants_conda(options, item),
			     .tracing = builder->traces ? options->tracing : TRACING_OFF },
		.source = { item.release, options->source, options->allow_unpinned },
	};
	FOR_EACH(patch, item.release->patches)
		LIST_ADD(pool, plan->patches, *patch);
	FOR_EACH(patch, options->patches)
		LIST_ADD(pool, plan->patches, *patch);
	names_extend(pool, &plan->mends_off, item.release->mends_off);
	names_extend(pool, &plan->mends_off, options->mends_off);
	return source_check(&plan->source, err) && patching_check(plan->patches, err) &&
	       mending_check_names(pool, plan->mends_off, err) &&
	       builder->plan(pool, &plan->request, &plan->vendor, err) &&
	       umf_plan(pool, &plan->request, options->umf, &plan->umf, err);
}

static json_t *describe_sdk(struct pool *pool, const struct sdk_plan *planned)
{
	const struct sdk *sdk = &planned->sdk;

	if (!sdk->root)
		return json_text(planned->download.what ? planned->download.what : "missing");
	return json_text(sdk->version ? text_format(pool, "%s in %s", sdk->version, sdk->root)
				      : sdk->root);
}

json_t *plan_json(const struct build_options *options, const struct plan *plan)
{
	static const char *const tracing[] = { "auto", "on", "off" };
	AUTO_POOL struct pool pool = { 0 };
	const struct release *release = plan->item.release;
	const char *origin = options->source ? options->source : release->archive.url;
	const struct oneapi *oneapi = plan->request.oneapi;
	bool pin = !options->source;
	struct names patches = { 0 };

	FOR_EACH(patch, plan->patches)
		names_add(&pool, &patches, patch->name);
	return json_pack("{ss ss ss so so so ss so so so ss so so}", "package",
			 item_package_name(&pool, &options->manifest->package, plan->item),
			 "backend", plan->item.backend->name, "oneapi_version", release->version,
			 "source", json_text(url_public(&pool, origin ? origin : release->git)),
			 "tag", json_text(pin ? release->tag : NULL), "commit",
			 json_text(pin ? release->commit : NULL), "toolchain",
			 plan->request.conda ? "conda" : "host", "sdk",
			 describe_sdk(&pool, &plan->vendor), "umf", describe_sdk(&pool, &plan->umf),
			 "oneapi", json_text(oneapi ? oneapi->prefix : NULL), "tracing",
			 tracing[plan->request.tracing], "mends",
			 json_names(mending_wanted(&pool, plan->item.backend, plan->mends_off)),
			 "patches", json_names(patches));
}
