// What the edits of lazy-start call in cuda.hpp, and what they give it.
#pragma once

#include <cuda.h>
#include <umf/memory_pool.h>
#include <umf/memory_provider.h>

struct ur_context_handle_t_;

namespace urpack::lazy_start
{

// Members of one of the source's objects, which are null until they are needed.
struct pool_members {
	umf_memory_provider_handle_t *provider;
	umf_memory_pool_handle_t *pool;
};

// The source has made a device. These members are filled when its GPU starts.
void fill_at_start(CUdevice device, CUevent *base_event, pool_members device_memory,
		   pool_members shared_memory);

// Starts the GPU. If that fails, it throws a ur_result_t, as the source's own checks do.
CUcontext context_for_source(CUdevice device);

// An edit defines this.
pool_members host_memory_of(ur_context_handle_t_ *context);

} // namespace urpack::lazy_start
