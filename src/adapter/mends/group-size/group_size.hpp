#pragma once

#include <atomic>
#include <cuda.h>

namespace urpack
{

// With no dynamic local memory the answer depends on the kernel alone, so it is asked for once.
inline CUresult best_group_size(std::atomic<int> &known, int *groups, int *size, CUfunction kernel,
				CUoccupancyB2DSize local_size_of, size_t local_size, int limit)
{
	bool constant = !local_size_of && !local_size;

	*groups = 0;
	*size = constant ? known.load(std::memory_order_relaxed) : 0;
	if (*size)
		return CUDA_SUCCESS;

	CUresult result = cuOccupancyMaxPotentialBlockSize(groups, size, kernel, local_size_of,
							   local_size, limit);

	if (constant && result == CUDA_SUCCESS)
		known.store(*size, std::memory_order_relaxed);
	return result;
}

} // namespace urpack
