#pragma once

#include "adapter/shared/graph_chain.hpp"

namespace urpack
{

// A copy of one row, between any kinds of memory.
inline CUDA_MEMCPY3D describe_copy(CUdeviceptr to, CUdeviceptr from, size_t size)
{
	CUDA_MEMCPY3D copy = {};

	copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
	copy.srcDevice = from;
	copy.dstDevice = to;
	copy.srcPitch = copy.dstPitch = copy.WidthInBytes = size;
	copy.srcHeight = copy.dstHeight = copy.Height = copy.Depth = 1;
	return copy;
}

inline CUresult append_copy(graph_chain<CUgraphNode, CUgraph> &chain, CUcontext context,
			    CUdeviceptr to, CUdeviceptr from, size_t size)
{
	CUDA_MEMCPY3D copy = describe_copy(to, from, size);

	return chain.append(cuGraphAddMemcpyNode, &copy, context);
}

} // namespace urpack
