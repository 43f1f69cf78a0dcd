// The edit makes room for the arguments. This tells a program how many bytes its GPU takes.
#pragma once

#include "adapter/shared/cuda/gpus.hpp"

namespace urpack::large_arguments
{

// The compiler may add the offset of a range to a kernel's arguments.
constexpr size_t most_bytes = 32764 - 3 * sizeof(uint32_t);

// CUDA 12.1 raised the limit, for compute capability 7.0 and above.
inline bool takes_most(ur_device_handle_t device)
{
	int version = 0, major = 0;

	cuDriverGetVersion(&version);
	cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
			     gpus::native(device));
	return version >= 12010 && major >= 7;
}

inline void install()
{
	WRAP(Device.pfnGetInfo, [](auto original, auto device, auto what, auto... rest) {
		if (what == UR_DEVICE_INFO_MAX_PARAMETER_SIZE && takes_most(device))
			return answer(most_bytes, rest...);
		return original(device, what, rest...);
	});
}

} // namespace urpack::large_arguments
