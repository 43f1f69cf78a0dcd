// The GPUs' primary contexts, for any mend that needs one. Asking for a context starts its GPU.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "adapter/shared/devices.hpp"
#include "adapter/shared/gpu_failure.hpp"

namespace urpack::gpus
{

struct gpu {
	std::mutex lock;
	std::atomic<CUcontext> context{}; // null until the GPU has started
	// The rest of starting it, if the source has not done that. It runs in the new context, and
	// returns the cause of a failure.
	std::function<std::string(CUcontext)> prepare;
	bool said = false;
};

inline int count()
{
	int devices = 0;

	cuDeviceGetCount(&devices);
	return devices;
}

// Never destroyed: the source's destructors run later than ours would.
inline gpu &at(CUdevice device)
{
	static gpu *all = new gpu[count()];

	return all[device];
}

inline CUdevice native(ur_device_handle_t device)
{
	ur_native_handle_t handle = 0;

	check(unmended.Device.pfnGetNativeHandle(device, &handle));
	return CUdevice(handle);
}

// Makes a context the thread's own, to the end of the block.
class current
{
      public:
	explicit current(CUcontext context)
	{
		cuCtxGetCurrent(&before);
		cuCtxSetCurrent(context);
	}
	current(const current &) = delete;
	~current()
	{
		cuCtxSetCurrent(before);
	}

      private:
	CUcontext before = nullptr;
};

// Whether the process has a context there, be it through SYCL or through CUDA.
inline bool is_in_use(CUdevice device)
{
	unsigned flags = 0;
	int active = 0;

	cuDevicePrimaryCtxGetState(device, &flags, &active);
	return active;
}

// Runs in the context of a GPU that has just started, and on which nothing can be running yet.
inline void (*on_first_use)(CUdevice);

// Returns the cause of a failure. That is not remembered, since a busy GPU may become free.
inline std::string start(CUdevice device)
{
	gpu &its = at(device);
	std::lock_guard<std::mutex> hold(its.lock);
	CUcontext context = nullptr;
	std::string cause;

	if (its.context)
		return cause;

	bool is_first_use = !is_in_use(device);

	if (CUresult error = cuDevicePrimaryCtxRetain(&context, device))
		return gpu_failure::cause_of(device, error);

	current scope(context);

	if (its.prepare)
		cause = its.prepare(context);
	if (!cause.empty()) {
		cuDevicePrimaryCtxRelease(device);
		return cause;
	}
	if (is_first_use && on_first_use)
		on_first_use(device);
	its.context = context;
	return cause;
}

inline CUcontext context_of(CUdevice device)
{
	gpu &its = at(device);

	if (!its.context) {
		std::string cause = start(device);

		if (!cause.empty())
			gpu_failure::report("NVIDIA", cause, &its.said);
	}
	return its.context;
}

inline CUcontext context_of(ur_device_handle_t device)
{
	return context_of(native(device));
}

inline std::vector<CUdevice> devices_of(ur_context_handle_t context)
{
	std::vector<CUdevice> devices;

	for (ur_device_handle_t handle : urpack::devices_of(context))
		devices.push_back(native(handle));
	return devices;
}

// For work that any GPU of the context can do: one that is in use, or else the first that starts.
inline CUdevice any_of(ur_context_handle_t context)
{
	std::vector<CUdevice> devices = devices_of(context);

	for (CUdevice device : devices)
		if (is_in_use(device))
			return device;
	for (CUdevice device : devices)
		if (start(device).empty())
			return device;
	return devices.front();
}

} // namespace urpack::gpus
