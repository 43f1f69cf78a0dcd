// HIP's part of adapter/shared/pattern.hpp. A call that fails throws its hipError_t. There is no
// kernel here, because AMD's GPUs have no portable code that the driver would compile.
#pragma once

namespace urpack::pattern
{

inline void must(hipError_t result)
{
	if (result != hipSuccess)
		throw result;
}

inline bool kernel_is_ready(size_t)
{
	return false;
}

struct without_kernel {
	bool run_kernel(const request &)
	{
		return false;
	}
};

struct in_stream : without_kernel {
	hipStream_t stream;

	explicit in_stream(hipStream_t stream) : stream(stream)
	{
	}

	void set(area where, unsigned value, size_t word)
	{
		auto [to, pitch, width, height] = where;

		if (word == 1 && height > 1)
			return must(hipMemset2DAsync(to, pitch, value, width, height, stream));
		must(word == 4	 ? hipMemsetD32Async(to, value, width / 4, stream)
		     : word == 2 ? hipMemsetD16Async(to, value, width / 2, stream)
				 : hipMemsetD8Async(to, value, width, stream));
		// HIP's 2D memset takes only bytes.
		for (size_t done = 1; done < height; done *= 2)
			copy({ to + done * pitch, pitch, width, std::min(done, height - done) },
			     to);
	}

	void copy(area where, const char *from)
	{
		auto [to, pitch, width, height] = where;

		must(height == 1 ? hipMemcpyAsync(to, from, width, hipMemcpyDefault, stream)
				 : hipMemcpy2DAsync(to, pitch, from, pitch, width, height,
						    hipMemcpyDefault, stream));
	}
};

// A chain of nodes: the first follows `after`, and *last ends up as the last. A graph's fills have
// one row.
struct in_graph : without_kernel {
	hipGraphNode_t *last, previous = nullptr;
	hipGraph_t graph;
	const hipGraphNode_t *after;
	size_t count;

	in_graph(hipGraphNode_t *last, hipGraph_t graph, const hipGraphNode_t *after, size_t count)
	    : last(last), graph(graph), after(after), count(count)
	{
	}

	template <class Add, class... Arguments> void append(Add add, Arguments... arguments)
	{
		must(add(last, graph, after, count, arguments...));
		previous = *last;
		after = &previous;
		count = 1;
	}

	void set(area where, unsigned value, size_t word)
	{
		hipMemsetParams node = {};

		node.dst = where.to;
		node.pitch = where.width;
		node.value = value;
		node.elementSize = word;
		node.width = where.width / word;
		node.height = 1;
		append(hipGraphAddMemsetNode, &node);
	}

	void copy(area where, const char *from)
	{
		append(hipGraphAddMemcpyNode1D, where.to, from, where.width, hipMemcpyDefault);
	}
};

} // namespace urpack::pattern
