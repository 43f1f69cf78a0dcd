/* The HIP adapter is built against the ROCm that this machine has. */
#include "urpack/builder/backend/builder.h"

#include <stdlib.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static const struct sdk_shape shape = { "libamdhip64.so", "hip/hip_runtime.h", { "hip", "hsa" } };

/* AMD's rpm has this name, and Fedora's rocm-hip-devel provides it. The deb is Debian's. */
#define RPM "hip-devel"
#define DEB "libamdhip64-dev"

/* Debian's package is not advised: it is HIP 5.2 in Debian 12, and 5.7 in Debian 13. */
static const char *const packages[] = {
	[SYSTEM_DEBIAN] = NULL,
	[SYSTEM_RHEL] = RPM,
	[SYSTEM_SUSE] = RPM,
	[SYSTEM_OTHER] = "ROCm",
};

/* Every source names hipMemoryTypeManaged, and that of 2026.2 a semaphore type that 5.7 lacks. */
static const char *minimum_version(const struct release *release)
{
	return version_compare(release->version, "2026.2") >= 0 ? "6.0" : "5.3";
}

/* NULL when the headers do not say. */
static const char *version_in(struct pool *pool, const char *root)
{
	const char *text =
		file_text(pool, path_join(pool, root, "include/hip/hip_version.h")) ?: "";
	const char *major = text_capture(pool, text, "HIP_VERSION_MAJOR +([0-9]+)");
	const char *minor = text_capture(pool, text, "HIP_VERSION_MINOR +([0-9]+)");

	return major && minor ? text_format(pool, "%s.%s", major, minor) : NULL;
}

static bool plan_sdk(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		     struct error *err)
{
	const char *roots[] = { getenv("ROCM_PATH"), "/opt/rocm", "/opt/rocm/core",
				request->oneapi ? request->oneapi->prefix : NULL, "/usr" };
	const char *minimum = minimum_version(request->release);
	const char *advice = "install AMD's ROCm, or name one with ROCM_PATH";

	(void)err;
	if (!sdk_find(pool, &shape, roots, COUNT(roots), &plan->sdk)) {
		LIST_ADD(pool, plan->needs,
			 { text_format(pool, "the HIP headers and library, %s or newer", minimum),
			   packages[system_family(NULL)], advice });
		return true;
	}

	const char *version = version_in(pool, plan->sdk.root);

	if (version && version_compare(version, minimum) < 0)
		LIST_ADD(pool, plan->needs,
			 { text_format(pool, "HIP %s or newer, for oneAPI %s (%s has %s)", minimum,
				       request->release->version, plan->sdk.root, version),
			   NULL, advice });
	return true;
}

static void build_requires(struct pool *pool, const struct artifact *artifact,
			   struct sdk_packages *required)
{
	(void)artifact;
	names_add(pool, &required->rpm, RPM);
	names_add(pool, &required->deb, DEB " | hip-dev");
}

/* Each major version of ROCm has a soname of its own. */
static const char *runtime_major(struct pool *pool, struct names needed)
{
	FOR_EACH(soname, needed) {
		const char *major = text_capture(pool, *soname, "^libamdhip64\\.so\\.([0-9]+)$");

		if (major)
			return major;
	}
	return NULL;
}

const struct backend_builder hip_builder = {
	.plan = plan_sdk,
	.build_requires = build_requires,
	.runtime_name = "ROCm",
	.runtime_major = runtime_major,
};
