// The driver's limit for dynamic local memory starts at 48 KiB less the kernel's static part. The
// source raises it only for a dynamic part that is above 48 KiB alone, and only at a launch.
#pragma once

#include <algorithm>
#include <mutex>

#include "adapter/shared/mend.hpp"

namespace urpack::local_memory
{

constexpr auto dynamic_limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
constexpr int usual_limit = 48 << 10;

// The limit is never lowered, since a graph or another thread may still need it.
inline CUresult make_room(CUfunction kernel, int size)
{
	static std::mutex lock;
	std::lock_guard<std::mutex> hold(lock);
	int limit = 0;

	cuFuncGetAttribute(&limit, dynamic_limit, kernel);
	return size > limit ? cuFuncSetAttribute(kernel, dynamic_limit, size) : CUDA_SUCCESS;
}

// Makes room for every launch for which the source makes none, so that launches cost no more.
inline void make_usual_room(CUfunction kernel)
{
	int static_size = 0, most = 0;
	CUdevice device;

	cuFuncGetAttribute(&static_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
	if (!static_size || cuCtxGetDevice(&device))
		return;
	cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
	make_room(kernel, std::min(usual_limit, most - static_size));
}

// If the GPU has no such room, the driver answers with no groups.
inline void make_room_to_ask(CUfunction kernel, size_t size)
{
	if (size > usual_limit && size <= INT32_MAX)
		make_room(kernel, int(size));
}

inline void install()
{
	WRAP_CALL(cuModuleGetFunction, [](auto original, CUfunction *kernel, auto... rest) {
		CUresult result = original(kernel, rest...);

		if (result == CUDA_SUCCESS)
			make_usual_room(*kernel);
		return result;
	});
	WRAP_CALL(cuFuncSetAttribute, [](auto original, CUfunction kernel, auto what, int value) {
		return what == dynamic_limit ? make_room(kernel, value)
					     : original(kernel, what, value);
	});
	WRAP_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor,
		  [](auto original, int *groups, CUfunction kernel, int items, size_t size) {
			  make_room_to_ask(kernel, size);
			  return original(groups, kernel, items, size);
		  });
	WRAP_CALL(cuOccupancyMaxPotentialBlockSize, [](auto original, int *groups, int *items,
						       CUfunction kernel, auto size_of, size_t size,
						       int most_items) {
		make_room_to_ask(kernel, size);

		CUresult result = original(groups, items, kernel, size_of, size, most_items);

		// The source would divide by a group of no items.
		return result || *items ? result : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
	});
}

} // namespace urpack::local_memory
