#pragma once

#include "device.hpp"

struct ur_program_handle_t_ : handle {
	ur_device_handle_t device;
	const char *text;
	CUmodule module;
};

// It takes no arguments.
struct ur_kernel_handle_t_ : handle {
	CUfunction function;
	int RegsPerThread = 0;

	CUfunction get() const
	{
		return function;
	}
};
