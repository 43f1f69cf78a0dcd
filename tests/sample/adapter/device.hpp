#pragma once

#include <umf/memory_pool.h>
#include <umf/pools/pool_proxy.h>
#include <umf/providers/provider_cuda.h>

#include "common.hpp"

struct ur_device_handle_t_ : handle {
	ur_platform_handle_t platform;
	CUdevice CuDevice;
	CUcontext CuContext;
	CUevent EvBase;
	umf_memory_provider_handle_t MemoryProviderDevice{}, MemoryProviderShared{};
	umf_memory_pool_handle_t MemoryPoolDevice, MemoryPoolShared;

	ur_device_handle_t_(ur_platform_handle_t platform, CUdevice number, CUcontext context,
			    CUevent base)
	    : platform(platform), CuDevice(number), CuContext(context), EvBase(base)
	{
		MemoryPoolDevice = MemoryPoolShared = nullptr;
	}
	~ur_device_handle_t_()
	{
		cuDevicePrimaryCtxRelease(CuDevice);
	}
	CUcontext getNativeContext() const noexcept
	{
		return CuContext;
	}
	uint64_t getElapsedTime(CUevent event) const;
};

inline void activate(ur_device_handle_t device)
{
	must(cuCtxSetCurrent(device->getNativeContext()));
}

namespace umf
{
ur_result_t CreateProviderPool(ur_device_handle_t device, umf_usm_memory_type_t type,
			       umf_memory_provider_handle_t &provider,
			       umf_memory_pool_handle_t &pool);
}
