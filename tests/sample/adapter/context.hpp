#pragma once

#include <algorithm>

#include "device.hpp"

struct ur_context_handle_t_ : handle {
	std::vector<ur_device_handle_t> devices;
	umf_memory_provider_handle_t MemoryProviderHost{};
	umf_memory_pool_handle_t MemoryPoolHost{};

	// Fault: it needs the first GPU.
	explicit ur_context_handle_t_(std::vector<ur_device_handle_t> all) : devices(all)
	{
		UR_CHECK_ERROR(umf::CreateProviderPool(all[0], UMF_MEMORY_TYPE_HOST,
						       MemoryProviderHost, MemoryPoolHost));
	}
	const std::vector<ur_device_handle_t> &getDevices() const
	{
		return devices;
	}
	size_t getDeviceIndex(ur_device_handle_t device) const
	{
		return std::find(devices.begin(), devices.end(), device) - devices.begin();
	}
};
