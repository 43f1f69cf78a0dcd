#pragma once

#include "device.hpp"

// On the first GPU of its context.
struct ur_mem_handle_t_ : handle {
	CUdeviceptr address;
	size_t size;

	~ur_mem_handle_t_()
	{
		cuMemFree(address);
	}
};
