// The source makes a context, a base event and two memory pools on every GPU as it lists them. The
// edits of this mend take those steps out, and have the source ask here whenever it wants a GPU's
// context. So no use of a GPU can miss its start. The wrappers below keep the operations that only
// seem to use one from starting it.
#pragma once

#include <umf/pools/pool_proxy.h>
#include <umf/providers/provider_cuda.h>

#include "adapter/mends/lazy-start/cuda_edits.hpp"
#include "adapter/shared/cuda/gpus.hpp"
#include "adapter/shared/scoped_value.hpp"

// In start.c, which otherwise tries every GPU before the source does.
extern "C" bool gpus_start_when_used;

namespace urpack::lazy_start
{

// Returns the cause of a failure.
inline std::string make_pool(pool_members members, CUdevice device, CUcontext context,
			     umf_usm_memory_type_t type)
{
	umf_cuda_memory_provider_params_handle_t settings = nullptr;
	umf_result_t error = umfCUDAMemoryProviderParamsCreate(&settings);

	if (!error) {
		umfCUDAMemoryProviderParamsSetContext(settings, context);
		umfCUDAMemoryProviderParamsSetDevice(settings, device);
		umfCUDAMemoryProviderParamsSetMemoryType(settings, type);
		if (!*members.provider)
			error = umfMemoryProviderCreate(umfCUDAMemoryProviderOps(), settings,
							members.provider);
		umfCUDAMemoryProviderParamsDestroy(settings);
	}
	if (!error && !*members.pool)
		error = umfPoolCreate(umfProxyPoolOps(), *members.provider, nullptr, 0,
				      members.pool);
	if (!error)
		return "";
	return "GPU " + std::to_string(device) + " has no memory pool (error " +
	       std::to_string(error) + " of UMF)";
}

void fill_at_start(CUdevice device, CUevent *base_event, pool_members device_memory,
		   pool_members shared_memory)
{
	gpus::at(device).prepare = [=](CUcontext context) {
		CUresult error = cuEventCreate(base_event, CU_EVENT_DEFAULT);

		if (!error)
			error = cuEventRecord(*base_event, nullptr);
		if (error)
			return gpu_failure::cause_of(device, error);

		std::string cause =
			make_pool(device_memory, device, context, UMF_MEMORY_TYPE_DEVICE);

		if (cause.empty())
			cause = make_pool(shared_memory, device, context, UMF_MEMORY_TYPE_SHARED);
		return cause;
	};
}

// The source is destroying the device.
inline CUresult stop(CUdevice device)
{
	gpus::gpu &its = gpus::at(device);
	std::lock_guard<std::mutex> hold(its.lock);

	its.prepare = nullptr;
	return its.context.exchange(nullptr) ? cuDevicePrimaryCtxRelease(device) : CUDA_SUCCESS;
}

// Set during an operation that makes some GPU's context current, though any would do, or none.
inline thread_local bool any_context_will_do;

inline CUcontext any_context()
{
	CUcontext context = nullptr;

	cuCtxGetCurrent(&context);
	for (CUdevice device = 0; !context && device < gpus::count(); device++)
		context = gpus::at(device).context;
	return context;
}

CUcontext context_for_source(CUdevice device)
{
	if (CUcontext context = gpus::at(device).context)
		return context;
	return any_context_will_do ? any_context() : gpus::context_of(device);
}

inline constexpr auto starting_none = [](auto original, auto... arguments) {
	scoped_value inside(any_context_will_do, true);

	return original(arguments...);
};

// The source would take the context's first GPU, or each of them.
inline constexpr auto on_any_gpu = [](auto original, ur_context_handle_t context, auto... rest) {
	cuCtxSetCurrent(gpus::context_of(gpus::any_of(context)));
	return starting_none(original, context, rest...);
};

template <class Argument> void enter_if_device(Argument argument)
{
	if constexpr (std::is_same_v<Argument, ur_device_handle_t>)
		if (argument)
			cuCtxSetCurrent(gpus::context_of(argument));
}

// For an operation that counts on the GPU having started, or that would let the failure of a start
// escape as an exception, which WRAP turns into a result.
inline constexpr auto starting_first = [](auto original, auto... arguments) {
	(enter_if_device(arguments), ...);
	return original(arguments...);
};

// Host memory is pinned for every GPU, so any one of them can allocate it.
inline void make_host_pool(ur_context_handle_t context)
{
	static std::mutex lock;
	static bool said;
	std::lock_guard<std::mutex> hold(lock);
	pool_members members = host_memory_of(context);

	if (*members.pool)
		return;

	CUdevice device = gpus::any_of(context);
	std::string cause =
		make_pool(members, device, gpus::context_of(device), UMF_MEMORY_TYPE_HOST);

	if (!cause.empty())
		gpu_failure::report("NVIDIA", cause, &said);
}

inline void wrap_listing()
{
	WRAP_CALL(cuDevicePrimaryCtxRetain,
		  [](auto, CUcontext *context, CUdevice) { return cuCtxGetCurrent(context); });
	WRAP_CALL(cuDevicePrimaryCtxRelease, [](auto, CUdevice device) { return stop(device); });
	WRAP(Platform.pfnGet, starting_none);
	WRAP(Device.pfnCreateWithNativeHandle, starting_none);
	WRAP(UsmP2PExp.pfnPeerAccessGetInfoExp, starting_none);
	// Only the free memory needs a context. libsycl asks for the answer's size to list aspects.
	WRAP(Device.pfnGetInfo, [](auto original, auto device, ur_device_info_t what, size_t room,
				   void *value, size_t *needed) {
		if (what != UR_DEVICE_INFO_GLOBAL_MEM_FREE)
			return starting_none(original, device, what, room, value, needed);
		return value ? original(device, what, room, value, needed)
			     : answer(size_t(0), room, value, needed);
	});
	WRAP(Device.pfnGetGlobalTimestamps,
	     [](auto original, auto device, uint64_t *on_device, uint64_t *on_host) {
		     return on_device ? original(device, on_device, on_host)
				      : starting_none(original, device, on_device, on_host);
	     });
}

inline void wrap_whole_context()
{
	WRAP(Event.pfnWait, starting_none);
	// A program that was never built has nothing on its GPU.
	WRAP(Program.pfnRelease, starting_none);
	WRAP(VirtualMem.pfnReserve, on_any_gpu);
	WRAP(VirtualMem.pfnMap, on_any_gpu);
	WRAP(VirtualMem.pfnUnmap, on_any_gpu);
	WRAP(VirtualMem.pfnSetAccess, on_any_gpu);
	WRAP(VirtualMem.pfnGetInfo, on_any_gpu);
	WRAP(USM.pfnHostAlloc, [](auto original, ur_context_handle_t context, auto... rest) {
		make_host_pool(context);
		return original(context, rest...);
	});
	WRAP(Mem.pfnBufferCreate,
	     [](auto original, ur_context_handle_t context, ur_mem_flags_t flags, auto... rest) {
		     if (flags & UR_MEM_FLAG_ALLOC_HOST_POINTER)
			     make_host_pool(context);
		     return original(context, flags, rest...);
	     });
	// Such a pool takes memory from every GPU of its context. libsycl makes none.
	WRAP(USM.pfnPoolCreate, [](auto original, ur_context_handle_t context, auto... rest) {
		for (CUdevice device : gpus::devices_of(context))
			gpus::context_of(device);
		make_host_pool(context);
		return original(context, rest...);
	});
}

inline void wrap_first_uses()
{
#define STARTS(slot)                                                                               \
	if (mended.slot)                                                                           \
	WRAP(slot, starting_first)

	STARTS(Queue.pfnCreate);
	STARTS(Queue.pfnCreateWithNativeHandle);
	STARTS(Context.pfnGetNativeHandle);
	STARTS(USM.pfnDeviceAlloc);
	STARTS(USM.pfnSharedAlloc);
	STARTS(USMExp.pfnPoolCreateExp);
	STARTS(USMExp.pfnPoolGetDefaultDevicePoolExp);
	STARTS(Mem.pfnGetInfo);
	STARTS(Mem.pfnImageGetInfo);
	STARTS(PhysicalMem.pfnCreate);
	STARTS(VirtualMem.pfnGranularityGetInfo);
	STARTS(BindlessImagesExp.pfnImageAllocateExp);
	STARTS(BindlessImagesExp.pfnSampledImageCreateExp);
	STARTS(CommandBufferExp.pfnCreateExp);
#if UR_HAS(urIPCOpenMemHandleExp)
	STARTS(IPCExp.pfnOpenMemHandleExp);
#endif
#if UR_HAS(urDeviceWaitExp)
	STARTS(DeviceExp.pfnWaitExp);
#endif
#undef STARTS
}

inline void install()
{
	gpus_start_when_used = true;
	wrap_listing();
	wrap_whole_context();
	wrap_first_uses();
}

} // namespace urpack::lazy_start
