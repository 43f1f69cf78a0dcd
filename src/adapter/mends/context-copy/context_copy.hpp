// A context's copy, which has ended when it returns. The source's does not wait for a copy that
// ends on a GPU, and in oneAPI 2026.2 takes a GPU's number for its place in the context.
#pragma once

#include "adapter/shared/cuda/gpus.hpp"
#include "adapter/shared/pinned_ranges.hpp"

namespace urpack::context_copy
{

// -1 for memory of the host.
inline CUdevice owner_of(const void *memory)
{
	CUmemorytype type = CU_MEMORYTYPE_HOST;
	CUdevice device = -1;

	cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(memory));
	if (type == CU_MEMORYTYPE_DEVICE)
		cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
				      CUdeviceptr(memory));
	return device;
}

inline CUdevice copier(ur_context_handle_t context, const void *to, const void *from)
{
	for (CUdevice owner : { owner_of(to), owner_of(from) })
		if (owner >= 0)
			return owner;
	return gpus::any_of(context);
}

inline void install()
{
	WRAP(USMExp.pfnContextMemcpyExp,
	     [](auto, ur_context_handle_t context, void *to, const void *from, size_t size) {
		     gpus::current scope(gpus::context_of(copier(context, to, from)));
		     CUresult error = pinned_ranges::copy(cuMemcpy, CUdeviceptr(to),
							  CUdeviceptr(from), size);

		     // The driver has put the copy on the default stream.
		     if (!error)
			     error = cuStreamSynchronize(nullptr);
		     if (error == CUDA_ERROR_INVALID_VALUE)
			     return UR_RESULT_ERROR_INVALID_VALUE;
		     return error ? UR_RESULT_ERROR_UNKNOWN : UR_RESULT_SUCCESS;
	     });
}

} // namespace urpack::context_copy
