// CUDA's part of adapter/shared/pattern.hpp. A call that fails throws its CUresult.
#pragma once

#include "adapter/shared/cuda/pattern_kernel.hpp"

namespace urpack::pattern
{

inline void must(CUresult result)
{
	if (result != CUDA_SUCCESS)
		throw result;
}

inline bool is_in_one_allocation(area where)
{
	CUdeviceptr to = CUdeviceptr(where.to), start = 0;
	size_t size = 0;

	return !cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, to) &&
	       !cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, to) &&
	       to + where.pitch * (where.height - 1) + where.width <= start + size;
}

// Null where the kernel cannot do the job. A kernel that strays would ruin the context, so a memset
// goes first where the area is in doubt: the driver then refuses it with an error.
template <class Target> CUfunction prepare_kernel(Target &target, const request &job)
{
	if (!is_in_one_allocation(job.where))
		target.set(job.where, 0, 1);
	return job.period <= longest_period ? load_kernel() : nullptr;
}

inline CUDA_MEMCPY3D describe_copy(area where, const char *from)
{
	CUDA_MEMCPY3D copy = {};

	copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
	copy.srcDevice = CUdeviceptr(from);
	copy.dstDevice = CUdeviceptr(where.to);
	copy.srcPitch = copy.dstPitch = std::max(where.pitch, where.width);
	copy.srcHeight = copy.dstHeight = copy.Height = where.height;
	copy.WidthInBytes = where.width;
	copy.Depth = 1;
	return copy;
}

// The source has made the stream's context current.
struct in_stream {
	CUstream stream;

	void set(area where, unsigned value, size_t word)
	{
		auto [start, pitch, width, height] = where;
		CUdeviceptr to = CUdeviceptr(start);

		if (height == 1)
			must(word == 4	 ? cuMemsetD32Async(to, value, width / 4, stream)
			     : word == 2 ? cuMemsetD16Async(to, value, width / 2, stream)
					 : cuMemsetD8Async(to, value, width, stream));
		else if (word == 4)
			must(cuMemsetD2D32Async(to, pitch, value, width / 4, height, stream));
		else if (word == 2)
			must(cuMemsetD2D16Async(to, pitch, value, width / 2, height, stream));
		else
			must(cuMemsetD2D8Async(to, pitch, value, width, height, stream));
	}

	void copy(area where, const char *from)
	{
		CUDA_MEMCPY3D rows = describe_copy(where, from);

		must(where.height == 1
			     ? cuMemcpyAsync(rows.dstDevice, rows.srcDevice, where.width, stream)
			     : cuMemcpy3DAsync(&rows, stream));
	}

	bool run_kernel(const request &job)
	{
		CUfunction kernel = prepare_kernel(*this, job);

		if (!kernel)
			return false;

		kernel_launch launch(job);

		must(cuLaunchKernel(kernel, launch.grid_x, launch.grid_y, 1, launch.block_x,
				    launch.block_y, 1, 0, stream, launch.arguments, nullptr));
		return true;
	}
};

// A chain of nodes: the first follows `after`, and *last ends up as the last.
struct in_graph {
	CUgraphNode *last;
	CUgraph graph;
	const CUgraphNode *after;
	size_t count;
	CUcontext context;
	CUgraphNode previous = nullptr;

	template <class Add, class... Arguments> void append(Add add, Arguments... arguments)
	{
		must(add(last, graph, after, count, arguments...));
		previous = *last;
		after = &previous;
		count = 1;
	}

	void set(area where, unsigned value, size_t word)
	{
		CUDA_MEMSET_NODE_PARAMS node = {};

		node.dst = CUdeviceptr(where.to);
		node.pitch = std::max(where.pitch, where.width);
		node.value = value;
		node.elementSize = word;
		node.width = where.width / word;
		node.height = where.height;
		append(cuGraphAddMemsetNode, &node, context);
	}

	void copy(area where, const char *from)
	{
		CUDA_MEMCPY3D node = describe_copy(where, from);

		append(cuGraphAddMemcpyNode, &node, context);
	}

	bool run_kernel(const request &job)
	{
		struct current_context {
			explicit current_context(CUcontext context)
			{
				must(cuCtxPushCurrent(context));
			}

			~current_context()
			{
				CUcontext popped;

				cuCtxPopCurrent(&popped);
			}
		} current(context);
		CUDA_KERNEL_NODE_PARAMS node = {};

		node.func = prepare_kernel(*this, job);
		if (!node.func)
			return false;

		kernel_launch launch(job);

		node.gridDimX = launch.grid_x;
		node.gridDimY = launch.grid_y;
		node.blockDimX = launch.block_x;
		node.blockDimY = launch.block_y;
		node.gridDimZ = node.blockDimZ = 1;
		node.kernelParams = launch.arguments;
		append(cuGraphAddKernelNode, &node);
		return true;
	}
};

} // namespace urpack::pattern
