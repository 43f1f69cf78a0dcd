#include <cuda.h>
#include <dlfcn.h>
#include <nvml.h>
#include <stdlib.h>

#ifdef SAMPLE_TRACING
#include <cupti.h>
#include <xpti/sample.h>
#endif

#include "common.hpp"

const int sample_backend = 3;
int sample_device_count;

// By name, so that the sample also builds against a UMF that has none of these.
#define UMF(name, ...) ((int (*)(...))dlsym(RTLD_DEFAULT, name))(__VA_ARGS__)

// Trait: UMF's provider opens the driver anew, as plain libcuda.so.
static bool start_provider(CUcontext context, int device)
{
	auto operations = (const void *(*)())dlsym(RTLD_DEFAULT, "umfCUDAMemoryProviderOps");
	void *parameters, *provider;

	if (!operations)
		return true;
	return operations() && !UMF("umfCUDAMemoryProviderParamsCreate", &parameters) &&
	       !UMF("umfCUDAMemoryProviderParamsSetContext", parameters, context) &&
	       !UMF("umfCUDAMemoryProviderParamsSetDevice", parameters, device) &&
	       !UMF("umfCUDAMemoryProviderParamsSetMemoryType", parameters, 2) &&
	       !UMF("umfMemoryProviderCreate", operations(), parameters, &provider);
}

// Trait: it starts on all GPUs or none.
static bool start_devices()
{
	const char *local_memory = getenv("UR_CUDA_MAX_LOCAL_MEM_SIZE");
	CUcontext context;

	cuDeviceGetCount(&sample_device_count);
	for (int device = 0; device < sample_device_count; device++)
		if (cuDevicePrimaryCtxRetain(&context, device) || !start_provider(context, device))
			return false;
	return !local_memory || strtol(local_memory, nullptr, 10) > 0;
}

int sample_start()
{
#ifdef SAMPLE_TRACING
	sample_trace(CUPTI_API_VERSION);
#endif
	int error = cuInit(0);

	if (error == CUDA_ERROR_NO_DEVICE)
		return 0;
	// Trait: it needs NVML to load.
	nvmlShutdown();
	return error ? error : !start_devices();
}
