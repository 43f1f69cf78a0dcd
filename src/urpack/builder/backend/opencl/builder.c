/* The OpenCL adapter is built against the headers and the ICD loader that this machine has. */
#include "urpack/builder/backend/builder.h"

#include <stdlib.h>

static const struct sdk_shape shape = { "libOpenCL.so", "CL/cl.h", { "CL" } };

#define DEB "ocl-icd-opencl-dev"

static const char *const packages[] = {
	[SYSTEM_DEBIAN] = DEB,
	[SYSTEM_RHEL] = "opencl-headers ocl-icd-devel",
	[SYSTEM_SUSE] = "opencl-headers ocl-icd-devel",
	[SYSTEM_OTHER] = "OpenCL headers",
};

static bool plan_sdk(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		     struct error *err)
{
	const char *roots[] = { getenv("OPENCL_ROOT"),
				request->oneapi ? request->oneapi->prefix : NULL, "/usr" };

	(void)err;
	if (!sdk_find(pool, &shape, roots, COUNT(roots), &plan->sdk))
		LIST_ADD(pool, plan->needs,
			 { "the OpenCL headers and library", packages[system_family(NULL)],
			   "or set OPENCL_ROOT" });
	return true;
}

static void build_requires(struct pool *pool, const struct artifact *artifact,
			   struct sdk_packages *required)
{
	(void)artifact;
	names_add(pool, &required->rpm, "pkgconfig(OpenCL)");
	names_add(pool, &required->deb, DEB);
}

const struct backend_builder opencl_builder = {
	.plan = plan_sdk,
	.build_requires = build_requires,
};
