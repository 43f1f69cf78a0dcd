/* The CUDA adapter is built against a named toolkit, this machine's, or the manifest's pin. */
#include "urpack/builder/backend/builder.h"

#include "lib/base/directory.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/toolkit_search.h"
#include "lib/model/cuda_calls.h"

/* NVIDIA's names get the version added, as in cuda-nvml-devel-12-4. Debian's own have none. */
static const struct part {
	const char *files;
	const char *nvidia_rpm;
	const char *nvidia_deb;
	const char *debian;
} headers = { "cuda.h", "cuda-cudart-devel", "cuda-cudart-dev", "nvidia-cuda-dev" },
  driver = { "the stub libcuda.so", "cuda-driver-devel", "cuda-driver-dev", "nvidia-cuda-dev" },
  nvml = { "nvml.h and the stub libnvidia-ml.so", "cuda-nvml-devel", "cuda-nvml-dev",
	   "libnvidia-ml-dev" },
  cupti = { "cupti.h and crt/, for --tracing on,", "cuda-cupti", "cuda-cupti-dev", "libcupti-dev" };

static const char *versioned(struct pool *pool, const char *name, const char *version)
{
	return text_format(pool, "%s-%s", name,
			   names_join(pool, names_split(pool, version, "."), "-"));
}

static void need_part(struct pool *pool, struct needs *needs, const struct cuda *cuda,
		      const struct part *part)
{
	const char *package = part->debian;

	if (system_family(NULL) != SYSTEM_DEBIAN)
		package = versioned(pool, part->nvidia_rpm, cuda->version);
	else if (!text_equal(cuda->root, "/usr"))
		package = versioned(pool, part->nvidia_deb, cuda->version);
	LIST_ADD(pool, *needs,
		 { text_format(pool, "%s in %s", part->files, cuda->root), package,
		   "or use --cuda pinned (CUDA=pinned with make)" });
}

/* What the toolkit lacks for a build, each with the package that has it. */
static struct needs missing_parts(struct pool *pool, const struct cuda *cuda, enum tracing tracing)
{
	struct needs needs = { 0 };

	if (!cuda->driver_stub)
		need_part(pool, &needs, cuda, &driver);
	if (!cuda->nvml_include || !cuda->nvml_stub)
		need_part(pool, &needs, cuda, &nvml);
	if (tracing == TRACING_ON && !cuda->cupti_include)
		need_part(pool, &needs, cuda, &cupti);
	return needs;
}

static void build_requires(struct pool *pool, const struct artifact *artifact,
			   struct sdk_packages *required)
{
	const struct part *parts[] = { &headers, &driver, &nvml };
	const char *version = json_get_text(artifact->toolchain, "cuda");

	/* Debian's package of the headers depends on its others, so it stands for each part. */
	for (size_t i = 0; version && i < COUNT(parts); i++) {
		names_add(pool, &required->rpm, versioned(pool, parts[i]->nvidia_rpm, version));
		names_add(pool, &required->deb,
			  text_format(pool, "%s | %s",
				      versioned(pool, parts[i]->nvidia_deb, version),
				      headers.debian));
	}
}

static bool is_too_old(const struct release *release, const struct cuda *cuda)
{
	return release->cuda_oldest && version_compare(cuda->version, release->cuda_oldest) < 0;
}

static bool refuse_old(struct pool *pool, const struct sdk_request *request,
		       const struct cuda *cuda, struct error *err)
{
	const struct release *release = request->release;
	const char *pinned = request->manifest->cuda_version;
	const char *driver = cuda_own_driver(release->cuda_oldest) ?: "450";
	const char *with_pinned = cuda_minimum_driver(pinned) ?: driver;
	struct names calls = cuda_calls_missing(pool, cuda->version, release->cuda_oldest);
	const char *remedy = text_format(
		pool,
		"add --cuda pinned (CUDA=pinned with make), which downloads CUDA %s's headers and "
		"needs no toolkit upgrade; the nodes then need driver %s or newer",
		pinned, version_compare(driver, with_pinned) > 0 ? driver : with_pinned);

	return fail(err, remedy,
		    "CUDA %s in %s is too old for oneAPI %s, which needs CUDA %s and driver %s%s%s",
		    cuda->version, cuda->root, release->version, release->cuda_oldest, driver,
		    calls.count ? ": it lacks " : "", names_join(pool, calls, ", "));
}

static bool check_version(struct pool *pool, const struct sdk_request *request,
			  const struct cuda *cuda, struct error *err)
{
	const struct release *release = request->release;
	const char *major = text_capture(pool, cuda->version, "^([0-9]+)");

	if (is_too_old(release, cuda))
		return refuse_old(pool, request, cuda, err);
	if (release->cuda_newest && version_compare(major, release->cuda_newest) > 0)
		log_warning("CUDA %s is newer than any that oneAPI %s was tried with",
			    cuda->version, release->version);
	return true;
}

static bool make_sdk(struct pool *pool, const struct cuda *cuda, struct sdk *sdk, struct error *err)
{
	const char *directories[] = { cuda->include, cuda->nvml_include, cuda->cupti_include };

	*sdk = (struct sdk){ .root = cuda->root,
			     .version = cuda->version,
			     .can_trace = cuda->cupti_include != NULL };
	sdk_add_library(pool, sdk, "libcuda.so", cuda->driver_stub);
	sdk_add_library(pool, sdk, "libnvidia-ml.so", cuda->nvml_stub);
	sdk_add_header(pool, sdk, cuda->include, "cuda.h");
	sdk_add_header(pool, sdk, cuda->nvml_include, "nvml.h");
	/* Only tracing needs more than those two, and it needs dozens. */
	for (size_t i = 0; sdk->can_trace && i < COUNT(directories); i++) {
		struct names names = { 0 };

		if (text_equal(path_real(pool, directories[i]), "/usr/include"))
			sdk->system_headers = true;
		else if (!directory_list(pool, directories[i], &names, err))
			return false;
		FOR_EACH(name, names)
			if (text_ends(*name, ".h") || text_equal(*name, "crt"))
				sdk_add_header(pool, sdk, directories[i], *name);
	}
	return true;
}

static bool use_named(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		      struct error *err)
{
	struct cuda cuda;

	if (!cuda_probe(pool, request->named_sdk, &cuda, err) ||
	    !check_version(pool, request, &cuda, err))
		return false;
	plan->needs = missing_parts(pool, &cuda, request->tracing);
	if (!plan->needs.count)
		return make_sdk(pool, &cuda, &plan->sdk, err);
	plan->sdk = (struct sdk){ .root = cuda.root, .version = cuda.version };
	return true;
}

/*
 * The first toolkit that will do. An old one alone is refused rather than skipped: its driver is
 * likely as old, and would not load an adapter built with the pinned headers.
 */
static bool use_installed(struct pool *pool, const struct sdk_request *request,
			  struct sdk_plan *plan, struct error *err)
{
	struct names roots = cuda_roots(pool, NULL);
	struct cuda first = { 0 };
	const char *lacking = NULL;

	FOR_EACH(root, roots) {
		struct error none;
		struct cuda cuda;

		if (!cuda_probe(pool, *root, &cuda, &none))
			continue;

		struct needs needs = missing_parts(pool, &cuda, request->tracing);

		if (!is_too_old(request->release, &cuda) && !needs.count)
			return check_version(pool, request, &cuda, err) &&
			       make_sdk(pool, &cuda, &plan->sdk, err);
		if (!first.root) {
			first = cuda;
			lacking = needs.count ? needs.items[0].what : NULL;
		}
	}
	if (first.root && is_too_old(request->release, &first))
		return refuse_old(pool, request, &first, err);
	if (lacking)
		log_step("this machine lacks %s, so the pinned CUDA is used", lacking);
	return true;
}

static struct sdk_download pinned_archives(struct pool *pool, const struct sdk_request *request)
{
	const struct manifest *manifest = request->manifest;
	bool tracing = request->tracing == TRACING_ON;
	struct sdk_download download = {
		.what = text_format(pool, "the pinned CUDA %s%s", manifest->cuda_version,
				    tracing ? " with CUPTI" : ""),
		.kind = "cuda",
		/* NVIDIA's archives have one top directory, and all unpack into the same prefix. */
		.kept = "^[^/]+/((include|lib/stubs)/.+)$",
		.remedy =
			"install CUDA's headers and stubs, or copy them here, and give --cuda DIR",
	};

	FOR_EACH(pin, manifest->cuda_archives)
		LIST_ADD(pool, download.archives, *pin);
	if (tracing)
		FOR_EACH(pin, manifest->cuda_tracing_archives)
			LIST_ADD(pool, download.archives, *pin);
	return download;
}

static struct sdk_download conda_packages(struct pool *pool, const struct sdk_request *request)
{
	struct sdk_download download = { .what = "conda's CUDA" };

	names_extend(pool, &download.conda, request->manifest->conda_cuda);
	if (request->tracing != TRACING_OFF)
		names_extend(pool, &download.conda, request->manifest->conda_cuda_tracing);
	return download;
}

static bool plan_sdk(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		     struct error *err)
{
	if (text_equal(request->named_sdk, SDK_PINNED)) {
		plan->download = pinned_archives(pool, request);
		return true;
	}
	if (request->named_sdk)
		return use_named(pool, request, plan, err);
	if (request->conda) {
		plan->download = conda_packages(pool, request);
		return true;
	}
	plan->download = pinned_archives(pool, request);
	return use_installed(pool, request, plan, err);
}

static bool open_download(struct pool *pool, const struct sdk_request *request, const char *prefix,
			  struct sdk *sdk, struct error *err)
{
	struct cuda cuda;

	if (!cuda_probe(pool, prefix, &cuda, err) || !check_version(pool, request, &cuda, err))
		return false;
	if (!cuda.nvml_include || !cuda.nvml_stub || !cuda.driver_stub)
		return fail(err, "check the manifest's toolchain",
			    "the CUDA that the manifest pins lacks nvml.h or a stub");
	return make_sdk(pool, &cuda, sdk, err);
}

static bool find_stubs(struct pool *pool, const char *toolkit, struct names *stubs,
		       struct error *err)
{
	struct cuda cuda;

	if (!cuda_probe(pool, toolkit, &cuda, err))
		return false;
	if (!cuda.driver_stub || !cuda.nvml_stub)
		return fail(err, "name a toolkit that has both, or leave --cuda out",
			    "%s lacks the stub libcuda.so or libnvidia-ml.so", toolkit);
	names_add_all(pool, stubs, cuda.driver_stub, cuda.nvml_stub, NULL);
	return true;
}

static const char *minimum_driver(const char *sdk_version, struct names imports)
{
	const char *by_headers = cuda_minimum_driver(sdk_version);
	const char *by_imports = cuda_driver_for_symbols(imports);

	if (!by_headers || !by_imports)
		return by_headers ? by_headers : by_imports;
	return version_compare(by_headers, by_imports) > 0 ? by_headers : by_imports;
}

const struct backend_builder cuda_builder = {
	.plan = plan_sdk,
	.build_requires = build_requires,
	.traces = true,
	.open_download = open_download,
	.stubs = find_stubs,
	.minimum_driver = minimum_driver,
};
