// CUDA's part of pattern.hpp.
#pragma once

#include "adapter/mends/fill/cuda_kernel.hpp"
#include "adapter/shared/cuda/copy_node.hpp"

namespace urpack::fill
{

// The source has made the stream's context current.
struct in_stream {
	CUstream stream;

	void set(char *start, size_t size, unsigned value, size_t word)
	{
		CUdeviceptr to = CUdeviceptr(start);

		must(word == 4	 ? cuMemsetD32Async(to, value, size / 4, stream)
		     : word == 2 ? cuMemsetD16Async(to, value, size / 2, stream)
				 : cuMemsetD8Async(to, value, size, stream));
	}

	void copy(char *to, const char *from, size_t size)
	{
		must(cuMemcpyAsync(CUdeviceptr(to), CUdeviceptr(from), size, stream));
	}

	// The next two are for the mend fill-2d.
	CUresult set_rows(char *to, size_t pitch, size_t width, size_t height, unsigned char value)
	{
		return cuMemsetD2D8Async(CUdeviceptr(to), pitch, value, width, height, stream);
	}

	CUresult copy_rows(char *to, const char *from, size_t pitch, size_t width, size_t height)
	{
		CUDA_MEMCPY3D copy = describe_copy(CUdeviceptr(to), CUdeviceptr(from), width);

		copy.srcPitch = copy.dstPitch = pitch;
		copy.srcHeight = copy.dstHeight = copy.Height = height;
		return cuMemcpy3DAsync(&copy, stream);
	}

	void launch(CUfunction kernel, kernel_launch &how)
	{
		must(cuLaunchKernel(kernel, how.blocks, how.rows, 1, how.threads, 1, 1, 0, stream,
				    how.arguments, nullptr));
	}
};

struct in_graph {
	graph_chain<CUgraphNode, CUgraph> chain;
	CUcontext context;
	gpus::current scope{ context };

	void set(char *to, size_t size, unsigned value, size_t word)
	{
		CUDA_MEMSET_NODE_PARAMS node = {};

		node.dst = CUdeviceptr(to);
		node.pitch = size;
		node.value = value;
		node.elementSize = word;
		node.width = size / word;
		node.height = 1;
		must(chain.append(cuGraphAddMemsetNode, &node, context));
	}

	void copy(char *to, const char *from, size_t size)
	{
		must(append_copy(chain, context, CUdeviceptr(to), CUdeviceptr(from), size));
	}

	void launch(CUfunction kernel, kernel_launch &how)
	{
		CUDA_KERNEL_NODE_PARAMS node = {};

		node.func = kernel;
		node.gridDimX = how.blocks;
		node.blockDimX = how.threads;
		node.gridDimY = how.rows;
		node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
		node.kernelParams = how.arguments;
		must(chain.append(cuGraphAddKernelNode, &node));
	}
};

// What the driver knows of an address. It leaves all at zero for one that it does not know.
struct allocation {
	CUdeviceptr start = 0, for_kernels = 0;
	size_t size = 0;
	unsigned type = 0, is_managed = 0;
	CUdevice device = 0;

	explicit allocation(CUdeviceptr address)
	{
		CUpointer_attribute names[] = {
			CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
			CU_POINTER_ATTRIBUTE_RANGE_SIZE,       CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
			CU_POINTER_ATTRIBUTE_IS_MANAGED,       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
		};
		void *values[] = { &start, &for_kernels, &size, &type, &is_managed, &device };

		cuPointerGetAttributes(std::size(names), names, values, address);
	}
};

// False where the kernel cannot do the job. A kernel that strays would ruin the context, so it
// runs only on memory that this GPU is sure to reach, which another GPU's is not.
template <class Target> bool run_kernel(Target &target, const request &job)
{
	CUdeviceptr to = CUdeviceptr(job.to);
	allocation memory(to);
	CUdevice device;

	must(cuCtxGetDevice(&device));
	if (to + (job.rows - 1) * job.pitch + job.size > memory.start + memory.size) {
		if (job.rows > 1)
			return false;
		// The driver refuses this, unless virtual memory has several mappings there.
		target.set(job.to, job.size, 0, 1);
	}

	CUfunction kernel = kernel_on(device).function;
	bool is_foreign = memory.type == CU_MEMORYTYPE_DEVICE && !memory.is_managed &&
			  memory.device != device;

	if (!kernel || job.period > longest_period || is_foreign || memory.for_kernels != to)
		return false;

	kernel_launch how(job);

	target.launch(kernel, how);
	return true;
}

} // namespace urpack::fill
