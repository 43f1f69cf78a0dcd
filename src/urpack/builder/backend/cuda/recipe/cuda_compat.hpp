// Included ahead of every source file of the CUDA adapter.
#pragma once

#include <cuda.h>

static_assert(CUDA_VERSION / 1000 == URPACK_CUDA_MAJOR &&
		      CUDA_VERSION % 1000 / 10 == URPACK_CUDA_MINOR,
	      "the compiler found another cuda.h than that of the toolkit that urpack chose");

#if CUDA_VERSION < 12020
// The source of oneAPI 2025.2 uses the name that CUDA 12.2 gave this call.
#define nvmlDeviceGetCurrentClocksEventReasons nvmlDeviceGetCurrentClocksThrottleReasons
#endif

#if CUDA_VERSION >= 13000
// CUDA 13 takes a location where earlier versions took a device. These overloads accept the
// earlier form, and leave a source that already uses the new one alone.
static inline CUmemLocation urpack_location(CUdevice device)
{
	CUmemLocation location = {};

	location.type =
		device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
	location.id = device == CU_DEVICE_CPU ? 0 : device;
	return location;
}

static inline CUresult cuMemAdvise(CUdeviceptr memory, size_t size, CUmem_advise advice,
				   CUdevice device)
{
	return cuMemAdvise(memory, size, advice, urpack_location(device));
}

static inline CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t size, CUdevice device,
					  CUstream stream)
{
	return cuMemPrefetchAsync(memory, size, urpack_location(device), 0, stream);
}
#endif
