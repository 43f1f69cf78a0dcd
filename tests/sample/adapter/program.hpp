#pragma once

#include <string>
#include <unordered_map>

#include "device.hpp"

struct ur_program_handle_t_ : handle {
	ur_device_handle_t device;
	const char *Binary;
	size_t BinarySizeInBytes;
	CUmodule module = nullptr;
	// Of the tables that libsycl's metadata fills, only this one is used here.
	std::unordered_map<std::string, std::string> GlobalIDMD;
	std::unordered_map<std::string, size_t> KernelReqdWorkGroupSizeMD;
	std::unordered_map<std::string, size_t> KernelReqdSubGroupSizeMD;
	std::unordered_map<std::string, size_t> KernelMaxWorkGroupSizeMD;
	std::unordered_map<std::string, size_t> KernelMaxLinearWorkGroupSizeMD;

	ur_program_handle_t_(ur_device_handle_t device, const void *binary, size_t size)
	    : device(device), Binary(static_cast<const char *>(binary)), BinarySizeInBytes(size)
	{
	}
};
