/* The HIP adapter is built against the ROCm that this machine has. */
#include "lib/backend/builder.h"

#include <stdlib.h>

#include "lib/base/text.h"

static const struct sdk_shape shape = { "libamdhip64.so", "hip/hip_runtime.h", { "hip", "hsa" } };

/* AMD's rpm has this name, and Fedora's rocm-hip-devel provides it. The deb is Debian's. */
#define RPM "hip-devel"
#define DEB "libamdhip64-dev"

static const char *const packages[] = {
	[SYSTEM_DEBIAN] = DEB,
	[SYSTEM_RHEL] = RPM,
	[SYSTEM_SUSE] = RPM,
	[SYSTEM_OTHER] = "ROCm",
};

static bool plan_sdk(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		     struct error *err)
{
	const char *roots[] = { getenv("ROCM_PATH"), "/opt/rocm",
				request->oneapi ? request->oneapi->prefix : NULL, "/usr" };

	(void)err;
	if (!sdk_find(pool, &shape, roots, COUNT(roots), &plan->sdk))
		LIST_ADD(pool, plan->needs,
			 { "the HIP headers and library", packages[system_family(NULL)],
			   "or set ROCM_PATH" });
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
	.mends = hip_mends,
	.runtime_name = "ROCm",
	.runtime_major = runtime_major,
};
