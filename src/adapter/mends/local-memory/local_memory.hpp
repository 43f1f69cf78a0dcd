// The driver's limit for dynamic local memory starts at 48 KiB less the kernel's static part. The
// source raises it only for a dynamic part that is above 48 KiB alone.
#pragma once

#include "adapter/shared/mend.hpp"

namespace urpack::local_memory
{

// If the limit cannot be raised, the launch fails and the source reports that.
inline void make_room(CUfunction kernel, unsigned dynamic_size)
{
	constexpr auto attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
	int limit = 0;

	if (dynamic_size && cuFuncGetAttribute(&limit, attribute, kernel) == CUDA_SUCCESS &&
	    dynamic_size > unsigned(limit))
		cuFuncSetAttribute(kernel, attribute, int(dynamic_size));
}

// Above the limit the driver answers with a group of no items, by which the source then divides.
inline constexpr auto group_size_with_room = [](auto original, int *groups, int *size,
						CUfunction kernel, auto size_of,
						size_t dynamic_size, int limit) {
	make_room(kernel, unsigned(dynamic_size));

	CUresult result = original(groups, size, kernel, size_of, dynamic_size, limit);

	return result == CUDA_SUCCESS && *size == 0 ? CUDA_ERROR_INVALID_VALUE : result;
};

inline void install()
{
	WRAP_CALL(cuOccupancyMaxPotentialBlockSize, group_size_with_room);
	WRAP_CALL(cuLaunchKernel, [](auto original, CUfunction kernel, unsigned groups_x,
				     unsigned groups_y, unsigned groups_z, unsigned x, unsigned y,
				     unsigned z, unsigned dynamic_size, auto... rest) {
		make_room(kernel, dynamic_size);
		return original(kernel, groups_x, groups_y, groups_z, x, y, z, dynamic_size,
				rest...);
	});
	WRAP_CALL(cuLaunchKernelEx, [](auto original, auto *launch, auto kernel, auto... rest) {
		make_room(kernel, launch->sharedMemBytes);
		return original(launch, kernel, rest...);
	});
	WRAP_CALL(cuGraphAddKernelNode, [](auto original, auto *node, auto graph, auto *earlier,
					   size_t count, auto *launch) {
		make_room(launch->func, launch->sharedMemBytes);
		return original(node, graph, earlier, count, launch);
	});
	WRAP_CALL(cuGraphExecKernelNodeSetParams,
		  [](auto original, auto graph, auto node, auto *launch) {
			  make_room(launch->func, launch->sharedMemBytes);
			  return original(graph, node, launch);
		  });
}

} // namespace urpack::local_memory
