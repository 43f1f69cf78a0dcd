#include "urpack/builder/plan.h"

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "urpack/builder/mends/mending.h"
#include "urpack/builder/source/source.h"

static const char *umf_name(const struct release *release)
{
	return release->umf_soname ? release->umf_soname : "libumf.so";
}

static bool find_umf_in(struct pool *pool, const char *prefix, const struct release *release,
			struct sdk *sdk)
{
	const char *top = path_absolute(pool, prefix), *include = path_join(pool, top, "include");
	const char *library = sdk_find_library(pool, top, umf_name(release));

	if (!library || !path_find(pool, include, "umf.h", NULL))
		return false;

	const char *real = path_real(pool, library);
	const char *version = text_capture(pool, real ? real : "", "\\.so\\.([0-9]+\\.[0-9.]+)$");

	*sdk = (struct sdk){ .root = prefix, .version = version ? version : release->umf_version };
	sdk_add_library(pool, sdk, "libumf.so", library);
	sdk_add_header(pool, sdk, include, "umf.h");
	sdk_add_header(pool, sdk, include, "umf");
	return true;
}

static bool find_installed_umf(struct pool *pool, const struct sdk_request *request,
			       struct sdk *sdk)
{
	const struct release *release = request->release;
	const char *library = oneapi_umf_library(pool, request->oneapi, release->umf_soname,
						 release->umf_version);

	return library &&
	       find_umf_in(pool, path_parent(pool, path_parent(pool, library)), release, sdk);
}

static struct sdk_download pinned_umf(struct pool *pool, const struct sdk_request *request)
{
	const struct release *release = request->release;
	struct sdk_download download = {
		.what = text_format(pool, "the UMF of oneAPI %s", release->version),
		.kind = "umf",
		/* Intel's package has opt/intel/oneapi/umf/VERSION/{include,lib}. */
		.kept = "/umf/[0-9.]+/(include/.+|lib/libumf\\.so[0-9.]*)$",
		.remedy = "install that oneAPI, or copy its umf/VERSION directory here and give "
			  "--umf DIR",
	};

	if (release->umf_conda && (request->conda || !release->umf.url))
		names_add(pool, &download.conda, release->umf_conda);
	else
		LIST_ADD(pool, download.archives, release->umf);
	return download;
}

/* `given` is a directory, SDK_PINNED, or NULL for the installed oneAPI's, else the pinned one. */
static bool plan_umf(struct pool *pool, const struct sdk_request *request, const char *given,
		     struct sdk_plan *plan, struct error *err)
{
	const struct release *release = request->release;

	if (given && !text_equal(given, SDK_PINNED))
		return find_umf_in(pool, given, release, &plan->sdk) ||
		       fail(err, "name oneAPI's umf/VERSION directory",
			    "%s lacks include/umf.h or lib/%s", given, umf_name(release));
	/* A conda build must come out the same whatever is installed. */
	if (request->oneapi && !given && !request->conda &&
	    find_installed_umf(pool, request, &plan->sdk))
		return true;
	plan->download = pinned_umf(pool, request);
	if (!release->umf.sha256 && !release->umf_conda)
		LIST_ADD(pool, plan->needs,
			 { plan->download.what, NULL,
			   "install that oneAPI, give --umf DIR, or pin it with umf.url and "
			   "umf.sha256 in the manifest" });
	return true;
}

bool umf_open_download(struct pool *pool, const struct sdk_request *request, const char *prefix,
		       struct sdk *sdk, struct error *err)
{
	return find_umf_in(pool, prefix, request->release, sdk) ||
	       fail(err, "give --umf DIR, or check the manifest's pin",
		    "the download for the UMF of oneAPI %s lacks umf.h or the library",
		    request->release->version);
}

bool plan_wants_conda(const struct build_options *options, struct item item)
{
	return text_equal(options->toolchain ? options->toolchain : item.toolchain, "conda");
}

bool plan_make(struct pool *pool, const struct build_options *options, struct item item,
	       const struct oneapi *oneapi, struct plan *plan, struct error *err)
{
	const struct backend_builder *builder = builder_of(item.backend);

	*plan = (struct plan){
		.item = item,
		.request = { .manifest = options->manifest,
			     .release = item.release,
			     .oneapi = oneapi,
			     .named_sdk = options->named_sdk,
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
	return backend_check_release(item.backend, item.release->version, err) &&
	       source_check(&plan->source, err) && patching_check(plan->patches, err) &&
	       mending_check_names(pool, plan->mends_off, err) &&
	       builder->plan(pool, &plan->request, &plan->vendor, err) &&
	       plan_umf(pool, &plan->request, options->umf, &plan->umf, err);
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
