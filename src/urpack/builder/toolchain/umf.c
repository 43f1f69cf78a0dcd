#include "urpack/builder/toolchain/umf.h"

#include "lib/base/path.h"
#include "lib/base/text.h"

static const char *library_name(const struct release *release)
{
	return release->umf_soname ? release->umf_soname : "libumf.so";
}

static bool find_in(struct pool *pool, const char *prefix, const struct release *release,
		    struct sdk *sdk)
{
	const char *top = path_absolute(pool, prefix), *include = path_join(pool, top, "include");
	const char *library = sdk_find_library(pool, top, library_name(release));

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

static bool find_installed(struct pool *pool, const struct sdk_request *request, struct sdk *sdk)
{
	const struct release *release = request->release;
	const char *library = oneapi_umf_library(pool, request->oneapi, release->umf_soname,
						 release->umf_version);

	return library &&
	       find_in(pool, path_parent(pool, path_parent(pool, library)), release, sdk);
}

static struct sdk_download pinned(struct pool *pool, const struct sdk_request *request)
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

bool umf_plan(struct pool *pool, const struct sdk_request *request, const char *given,
	      struct sdk_plan *plan, struct error *err)
{
	const struct release *release = request->release;

	if (given && !text_equal(given, SDK_PINNED))
		return find_in(pool, given, release, &plan->sdk) ||
		       fail(err, "name oneAPI's umf/VERSION directory",
			    "%s lacks include/umf.h or lib/%s", given, library_name(release));
	/* A conda build must come out the same whatever is installed. */
	if (request->oneapi && !given && !request->conda &&
	    find_installed(pool, request, &plan->sdk))
		return true;
	plan->download = pinned(pool, request);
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
	return find_in(pool, prefix, request->release, sdk) ||
	       fail(err, "give --umf DIR, or check the manifest's pin",
		    "the download for the UMF of oneAPI %s lacks umf.h or the library",
		    request->release->version);
}
