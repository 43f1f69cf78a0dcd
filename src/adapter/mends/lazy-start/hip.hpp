// As it lists the GPUs, the source records a base event on each, for which ROCm makes a queue
// there. Here that event is recorded when the source first selects the GPU for work.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "adapter/mends/lazy-start/hip_edits.hpp"
#include "adapter/shared/gpu_failure.hpp"
#include "adapter/shared/scoped_value.hpp"

namespace urpack::lazy_start
{

struct gpu {
	std::mutex lock;
	std::atomic<hipEvent_t> unrecorded{};
	bool said = false;
};

// Filled while the GPUs are listed, and only read after that. Never destroyed.
inline std::map<int, gpu> &gpus()
{
	static auto *all = new std::map<int, gpu>;

	return *all;
}

hipError_t record_at_start(hipEvent_t base_event)
{
	int device = 0;
	hipError_t error = hipGetDevice(&device);

	if (error == hipSuccess)
		gpus()[device].unrecorded = base_event;
	return error;
}

// Set during an operation that selects a GPU and gives it no work.
inline thread_local bool only_selecting;

inline constexpr auto starting_none = [](auto original, auto... arguments) {
	scoped_value inside(only_selecting, true);

	return original(arguments...);
};

// The GPU is the thread's current one. A failure is not remembered.
inline void start(int device)
{
	auto found = gpus().find(device);

	if (found == gpus().end() || !found->second.unrecorded)
		return;

	gpu &its = found->second;
	std::lock_guard<std::mutex> hold(its.lock);
	hipError_t error = its.unrecorded ? hipEventRecord(its.unrecorded, nullptr) : hipSuccess;

	if (error != hipSuccess)
		gpu_failure::report("AMD", gpu_failure::cause_of(device, error), &its.said);
	its.unrecorded = nullptr;
}

inline void install()
{
	// For operations that would let the failure of a start escape as an exception.
	constexpr auto catching = [](auto original, auto... given) { return original(given...); };

	WRAP_CALL(hipSetDevice, [](auto original, int device) {
		hipError_t error = original(device);

		if (error == hipSuccess && !only_selecting)
			start(device);
		return error;
	});
	WRAP(Platform.pfnGet, starting_none);
	// It selects the context's first GPU, whichever the events are on.
	WRAP(Event.pfnWait, starting_none);
	WRAP(Program.pfnRelease, starting_none);
	WRAP(Queue.pfnCreate, [](auto original, auto context, auto device, auto... rest) {
		ur_native_handle_t native = 0;

		check(unmended.Device.pfnGetNativeHandle(device, &native));
		if (hipSetDevice(int(native)) == hipSuccess)
			start(int(native));
		return original(context, device, rest...);
	});
	WRAP(Device.pfnGetGlobalTimestamps, catching);
	WRAP(Mem.pfnGetInfo, catching);
	WRAP(Mem.pfnImageGetInfo, catching);
	WRAP(Mem.pfnGetNativeHandle, catching);
	WRAP(BindlessImagesExp.pfnImageAllocateExp, catching);
	WRAP(VirtualMem.pfnGranularityGetInfo, catching);
	WRAP(VirtualMem.pfnReserve, catching);
}

} // namespace urpack::lazy_start
