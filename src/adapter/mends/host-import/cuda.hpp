// Pins the host memory that a program will copy often.
#pragma once

#include "adapter/shared/cuda/copy_node.hpp"
#include "adapter/shared/cuda/gpus.hpp"
#include "adapter/shared/pinned_ranges.hpp"

namespace urpack::host_import
{

// Portable memory counts as pinned for every GPU, so any one of them can pin it.
inline bool pin(ur_context_handle_t context, void *memory, size_t size)
{
	gpus::current scope(gpus::context_of(gpus::any_of(context)));

	return cuMemHostRegister(memory, size, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
}

inline void unpin(ur_context_handle_t context, void *memory)
{
	gpus::current scope(gpus::context_of(gpus::any_of(context)));

	cuMemHostUnregister(memory);
}

template <class Description> pinned_ranges::rows rows_of(const Description *copy)
{
	return pinned_ranges::rows_of<std::is_same_v<Description, CUDA_MEMCPY3D>>(
		*copy, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_ARRAY);
}

inline auto pieces_in(CUstream stream)
{
	return [=](CUdeviceptr to, CUdeviceptr from, size_t size) {
		return cuMemcpyAsync(to, from, size, stream);
	};
}

inline auto pieces_in(graph_chain<CUgraphNode, CUgraph> chain, CUcontext context)
{
	return [=](CUdeviceptr to, CUdeviceptr from, size_t size) mutable {
		return append_copy(chain, context, to, from, size);
	};
}

inline constexpr auto copy_block = [](auto original, auto *copy, CUstream stream) {
	return pinned_ranges::or_in_pieces(original(copy, stream), rows_of(copy),
					   pieces_in(stream));
};

inline constexpr auto add_copy = [](auto original, CUgraphNode *node, CUgraph graph,
				    const CUgraphNode *after, size_t count, auto *copy,
				    CUcontext context) {
	return pinned_ranges::or_in_pieces(original(node, graph, after, count, copy, context),
					   rows_of(copy),
					   pieces_in({ node, graph, after, count }, context));
};

inline void install()
{
	pinned_ranges::install<pin, unpin>();
	WRAP_CALL(cuMemcpyAsync, pinned_ranges::copy);
	WRAP_CALL(cuMemcpyHtoD, pinned_ranges::copy);
	WRAP_CALL(cuMemcpyHtoDAsync, pinned_ranges::copy);
	WRAP_CALL(cuMemcpyDtoHAsync, pinned_ranges::copy);
	WRAP_CALL(cuMemcpy2DAsync, copy_block);
	WRAP_CALL(cuMemcpy3DAsync, copy_block);
	WRAP_CALL(cuGraphAddMemcpyNode, add_copy);
}

} // namespace urpack::host_import
