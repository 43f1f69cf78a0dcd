#pragma once

#include <vector>

#include "common.hpp"

struct ur_device_handle_t_ : handle {
	ur_platform_handle_t platform;
	CUdevice number;
	CUcontext context;
	CUevent base;

	ur_device_handle_t_(ur_platform_handle_t platform, int index);
	uint64_t time_of(CUevent event) const;
};

struct ur_context_handle_t_ : handle {
	std::vector<ur_device_handle_t> devices;
};

inline void activate(ur_device_handle_t device)
{
	must(cuCtxSetCurrent(device->context));
}
