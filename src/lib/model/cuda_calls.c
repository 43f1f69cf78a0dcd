#include "lib/model/cuda_calls.h"

#include "lib/base/text.h"

/*
 * Oldest first. NVIDIA's minor version compatibility does not help here: the adapter binds every
 * symbol as it loads, so the driver must be as new as its newest call.
 */
static const struct {
	const char *cuda;
	const char *driver; /* the branch that came with it */
	bool always; /* headers of this version or later always bring one of the calls in */
	const char *calls[5];
} steps[] = {
	{ "11.0", "450", true, { "cuDevicePrimaryCtxRelease_v2", "cuGraphInstantiate_v2" } },
	{ "11.1", "455", true, { "cuGraphAddEventRecordNode", "cuGraphAddEventWaitNode" } },
	{ "11.2", "460", true, { "cuMemAllocAsync", "cuMemFreeAsync", "cuMemPoolCreate" } },
	{ "11.4", "470", true, { "cuDeviceGetUuid_v2", "cuGraphInstantiateWithFlags" } },
	{ "11.8", "520", true, { "cuLaunchKernelEx" } },
	{ "12.0", "525", true, { "cuGraphAddKernelNode_v2", "cuGraphExecKernelNodeSetParams_v2" } },
	{ "12.2",
	  "535",
	  false,
	  { "cuMemAdvise_v2", "cuMemPrefetchAsync_v2", "cuGraphAddNode",
	    "nvmlDeviceGetCurrentClocksEventReasons" } },
	{ "12.8", "570", false, { "cuEventElapsedTime_v2" } },
	{ "13.0", "580", true, { "cuCtxSynchronize_v2" } },
};

static const char *driver_for(const char *cuda_version, bool every_call)
{
	const char *driver = NULL;

	for (size_t i = 0; cuda_version && i < COUNT(steps); i++)
		if ((every_call || steps[i].always) &&
		    version_compare(cuda_version, steps[i].cuda) >= 0)
			driver = steps[i].driver;
	return driver;
}

const char *cuda_minimum_driver(const char *cuda_version)
{
	return driver_for(cuda_version, false);
}

const char *cuda_own_driver(const char *cuda_version)
{
	return driver_for(cuda_version, true);
}

const char *cuda_driver_for_symbols(struct names symbols)
{
	const char *driver = NULL;

	for (size_t i = 0; i < COUNT(steps); i++)
		for (const char *const *call = steps[i].calls; *call; call++)
			if (names_has(symbols, *call))
				driver = steps[i].driver;
	return driver;
}

struct names cuda_calls_missing(struct pool *pool, const char *cuda_version,
				const char *oldest_supported)
{
	struct names missing = { 0 };

	for (size_t i = 0; i < COUNT(steps); i++)
		if (version_compare(steps[i].cuda, cuda_version) > 0 &&
		    version_compare(steps[i].cuda, oldest_supported) <= 0)
			for (const char *const *call = steps[i].calls; *call; call++)
				names_add(pool, &missing, *call);
	return missing;
}
