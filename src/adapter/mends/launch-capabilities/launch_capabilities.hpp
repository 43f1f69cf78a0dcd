// Up to oneAPI 2026.1 the source works out which kinds of launch a GPU has, and then answers 0.
#pragma once

#include "adapter/shared/cuda/gpus.hpp"

namespace urpack::launch_capabilities
{

inline ur_kernel_launch_properties_flags_t capabilities_of(ur_device_handle_t device)
{
	ur_kernel_launch_properties_flags_t flags =
		UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE |
		UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY;
	int major = 0;

	cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
			     gpus::native(device));
	if (major >= 9)
		flags |= UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION |
			 UR_KERNEL_LAUNCH_PROPERTIES_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE;
	return flags;
}

inline void install()
{
	WRAP(Device.pfnGetInfo,
	     [](auto original, auto device, auto what, size_t room, void *value, size_t *needed) {
		     ur_result_t result = original(device, what, room, value, needed);

		     if (what != UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES || result || !value ||
			 *static_cast<ur_kernel_launch_properties_flags_t *>(value))
			     return result;
		     return answer(capabilities_of(device), room, value, needed);
	     });
}

} // namespace urpack::launch_capabilities
