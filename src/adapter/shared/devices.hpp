// Which devices the source's objects are on.
#pragma once

#include <vector>

#include "adapter/shared/mend.hpp"

namespace urpack
{

inline std::vector<ur_device_handle_t> devices_of(ur_context_handle_t context)
{
	auto *get_info = unmended.Context.pfnGetInfo;
	std::vector<ur_device_handle_t> devices(
		info<uint32_t>(get_info, context, UR_CONTEXT_INFO_NUM_DEVICES));

	check(get_info(context, UR_CONTEXT_INFO_DEVICES, devices.size() * sizeof(devices[0]),
		       devices.data(), nullptr));
	return devices;
}

inline ur_device_handle_t device_of(ur_queue_handle_t queue)
{
	return info<ur_device_handle_t>(mended.Queue.pfnGetInfo, queue, UR_QUEUE_INFO_DEVICE);
}

} // namespace urpack
