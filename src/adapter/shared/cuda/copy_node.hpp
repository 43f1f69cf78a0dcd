#pragma once

#include "adapter/shared/graph_chain.hpp"

namespace urpack
{

// Adds a copy of one row, between any kinds of memory, to a graph.
inline CUresult append_copy(graph_chain<CUgraphNode, CUgraph> &chain, CUcontext context,
			    CUdeviceptr to, CUdeviceptr from, size_t size)
{
	CUDA_MEMCPY3D copy = {};

	copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
	copy.srcDevice = from;
	copy.dstDevice = to;
	copy.srcPitch = copy.dstPitch = copy.WidthInBytes = size;
	copy.srcHeight = copy.dstHeight = copy.Height = copy.Depth = 1;
	return chain.append(cuGraphAddMemcpyNode, &copy, context);
}

} // namespace urpack
