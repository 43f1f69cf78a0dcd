// HIP's part of pattern.hpp. There is no kernel here, because AMD's GPUs have no portable code that
// the driver would compile.
#pragma once

namespace urpack::fill
{

inline void load_kernel_early()
{
}

inline bool kernel_is_ready(size_t)
{
	return false;
}

template <class Target> bool run_kernel(Target &, const request &)
{
	return false;
}

struct in_stream {
	hipStream_t stream;

	void set(char *to, size_t size, unsigned value, size_t word)
	{
		must(word == 4	 ? hipMemsetD32Async(to, value, size / 4, stream)
		     : word == 2 ? hipMemsetD16Async(to, value, size / 2, stream)
				 : hipMemsetD8Async(to, value, size, stream));
	}

	void copy(char *to, const char *from, size_t size)
	{
		must(hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream));
	}

	// The next two are for the mend fill-2d.
	hipError_t set_rows(char *to, size_t pitch, size_t width, size_t height,
			    unsigned char value)
	{
		return hipMemset2DAsync(to, pitch, value, width, height, stream);
	}

	hipError_t copy_rows(char *to, const char *from, size_t pitch, size_t width, size_t height)
	{
		return hipMemcpy2DAsync(to, pitch, from, pitch, width, height, hipMemcpyDefault,
					stream);
	}
};

struct in_graph {
	graph_chain<hipGraphNode_t, hipGraph_t> chain;

	void set(char *to, size_t size, unsigned value, size_t word)
	{
		hipMemsetParams node = {};

		node.dst = to;
		node.pitch = size;
		node.value = value;
		node.elementSize = word;
		node.width = size / word;
		node.height = 1;
		must(chain.append(hipGraphAddMemsetNode, &node));
	}

	void copy(char *to, const char *from, size_t size)
	{
		must(chain.append(hipGraphAddMemcpyNode1D, to, from, size, hipMemcpyDefault));
	}
};

} // namespace urpack::fill
