// SYCL's default context has all GPUs of a node, but CUDA's contexts and streams each have one.
// libsycl names no device when it converts between the two.
#pragma once

#include "adapter/shared/cuda/gpus.hpp"
#include "adapter/shared/scoped_value.hpp"

namespace urpack::native_handles
{

// Set while a host task or a native command of this queue runs.
inline thread_local ur_queue_handle_t running_queue;

// -1 for a default stream in a thread that has no context.
inline CUdevice gpu_of(CUstream stream)
{
	CUcontext context = nullptr;
	CUdevice device = -1;

	if (cuStreamGetCtx(stream, &context) == CUDA_SUCCESS && context) {
		gpus::current scope(context);

		cuCtxGetDevice(&device);
	}
	return device;
}

// Null if the context lacks that GPU.
inline ur_device_handle_t find_in(ur_context_handle_t context, CUdevice gpu)
{
	for (ur_device_handle_t device : devices_of(context))
		if (gpus::native(device) == gpu)
			return device;
	return nullptr;
}

inline ur_device_handle_t device_for(CUstream stream, ur_context_handle_t context)
{
	if (ur_device_handle_t device = find_in(context, gpu_of(stream)))
		return device;
	// Every GPU has default streams, and all go by the same handles.
	if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
		throw UR_RESULT_ERROR_INVALID_DEVICE;
	return find_in(context, gpus::any_of(context));
}

inline CUdevice gpu_for(ur_context_handle_t context)
{
	if (running_queue) {
		CUdevice gpu = gpus::native(device_of(running_queue));

		if (find_in(context, gpu))
			return gpu;
	}
	return gpus::any_of(context);
}

inline void install()
{
	WRAP(Queue.pfnCreateWithNativeHandle,
	     [](auto original, ur_native_handle_t stream, ur_context_handle_t context,
		ur_device_handle_t device, auto... rest) {
		     if (!device)
			     device = device_for(CUstream(stream), context);
		     cuCtxSetCurrent(gpus::context_of(device));
		     return original(stream, context, device, rest...);
	     });
	WRAP(EnqueueExp.pfnNativeCommandExp, [](auto original, auto queue, auto... rest) {
		scoped_value running(running_queue, queue);

		return original(queue, rest...);
	});
	WRAP(Context.pfnGetNativeHandle, [](auto, auto context, ur_native_handle_t *native) {
		*native = ur_native_handle_t(gpus::context_of(gpu_for(context)));
		return UR_RESULT_SUCCESS;
	});
}

} // namespace urpack::native_handles
