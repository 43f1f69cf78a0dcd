// Answers the four queries that need NVML: throttle reasons, two power limits and the fan's speed.
// The source links NVML for them, so that without it there is no GPU. It also asks NVML for a GPU
// by CUDA's number, which CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER change and NVML's not, and
// prints an error for each value that a GPU does not have.
#pragma once

#include <dlfcn.h>

#include "adapter/shared/cuda/gpus.hpp"

namespace urpack::nvml
{

// Values of nvmlReturn_t.
enum {
	success,
	not_supported = 3,
	gpu_is_lost = 15
};

// Null if NVML is missing, or does not start.
inline void *open_library()
{
	void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
	auto *start =
		library ? reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2")) : nullptr;

	return start && start() == success ? library : nullptr;
}

inline void *find(const char *name)
{
	static void *library = open_library();

	return library ? dlsym(library, name) : nullptr;
}

template <class... Arguments> int call(const char *name, Arguments... arguments)
{
	auto *function = reinterpret_cast<int (*)(Arguments...)>(find(name));

	return function ? function(arguments...) : not_supported;
}

inline void require(int result)
{
	if (result == gpu_is_lost)
		throw UR_RESULT_ERROR_DEVICE_LOST;
	if (result != success)
		throw UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
}

// By PCI address, since a MIG instance has a UUID of its own and shares its GPU's fan and power.
inline void *handle_of(ur_device_handle_t device)
{
	char address[32] = "";
	void *gpu = nullptr;

	cuDeviceGetPCIBusId(address, sizeof(address), gpus::native(device));
	require(call("nvmlDeviceGetHandleByPciBusId_v2", address, &gpu));
	return gpu;
}

inline ur_device_throttle_reasons_flags_t throttle_reasons(void *gpu)
{
	constexpr struct {
		unsigned long long in_nvml;
		ur_device_throttle_reasons_flags_t flag;
	} meanings[] = {
		{ 0x02, UR_DEVICE_THROTTLE_REASONS_FLAG_SW_RANGE },
		{ 0x04, UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP },
		{ 0x60, UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT },
		{ 0x80, UR_DEVICE_THROTTLE_REASONS_FLAG_PSU_ALERT },
		{ ~0xe6ULL, UR_DEVICE_THROTTLE_REASONS_FLAG_OTHER },
	};
	// The function was renamed in driver 535.
	const char *newer = "nvmlDeviceGetCurrentClocksEventReasons";
	unsigned long long reasons = 0;
	ur_device_throttle_reasons_flags_t flags = 0;

	require(call(find(newer) ? newer : "nvmlDeviceGetCurrentClocksThrottleReasons", gpu,
		     &reasons));
	for (const auto &meaning : meanings)
		if (reasons & meaning.in_nvml)
			flags |= meaning.flag;
	return flags;
}

// In milliwatts. Where the limit cannot be changed, the least is unknown, which is -1.
inline int32_t power_limit(void *gpu, bool greatest)
{
	unsigned least = -1U, most = 0;
	int result = call("nvmlDeviceGetPowerManagementLimitConstraints", gpu, &least, &most);

	if (result == not_supported)
		result = greatest ? call("nvmlDeviceGetPowerManagementLimit", gpu, &most) : success;
	require(result);
	return int32_t(greatest ? most : least);
}

inline int32_t fan_speed(void *gpu)
{
	unsigned percent = 0;

	require(call("nvmlDeviceGetFanSpeed", gpu, &percent));
	return int32_t(percent);
}

inline void install()
{
	WRAP(Device.pfnGetInfo, [](auto original, auto device, auto what, auto... to) {
		switch (what) {
		case UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS:
			return answer(throttle_reasons(handle_of(device)), to...);
		case UR_DEVICE_INFO_MIN_POWER_LIMIT:
			return answer(power_limit(handle_of(device), false), to...);
		case UR_DEVICE_INFO_MAX_POWER_LIMIT:
			return answer(power_limit(handle_of(device), true), to...);
		case UR_DEVICE_INFO_FAN_SPEED:
			return answer(fan_speed(handle_of(device)), to...);
		default:
			return original(device, what, to...);
		}
	});
}

} // namespace urpack::nvml

// The source's own calls are no longer reached. They bind to these, so the linker leaves NVML out.
#define IN_PLACE_OF_NVML(name)                                                                     \
	extern "C" __attribute__((visibility("hidden"))) int name()                                \
	{                                                                                          \
		return urpack::nvml::not_supported;                                                \
	}
IN_PLACE_OF_NVML(nvmlInit_v2)
IN_PLACE_OF_NVML(nvmlShutdown)
IN_PLACE_OF_NVML(nvmlDeviceGetHandleByIndex_v2)
#ifndef nvmlDeviceGetCurrentClocksEventReasons // before CUDA 12.2, it stands for the older name
IN_PLACE_OF_NVML(nvmlDeviceGetCurrentClocksEventReasons)
#endif
IN_PLACE_OF_NVML(nvmlDeviceGetCurrentClocksThrottleReasons)
IN_PLACE_OF_NVML(nvmlDeviceGetPowerManagementLimit)
IN_PLACE_OF_NVML(nvmlDeviceGetPowerManagementLimitConstraints)
IN_PLACE_OF_NVML(nvmlDeviceGetFanSpeed)

extern "C" __attribute__((visibility("hidden"))) const char *nvmlErrorString(int)
{
	return "the adapter is not linked with NVML";
}
