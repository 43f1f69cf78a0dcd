// Pins the host memory that a program will copy often.
#pragma once

#include "adapter/shared/graph_chain.hpp"
#include "adapter/shared/pinned_ranges.hpp"

namespace urpack::host_import
{

// Portable memory counts as pinned for every GPU, so the thread's current one can pin it.
inline bool pin(ur_context_handle_t, void *memory, size_t size)
{
	return hipHostRegister(memory, size, hipHostRegisterPortable) == hipSuccess;
}

inline void unpin(ur_context_handle_t, void *memory)
{
	(void)hipHostUnregister(memory);
}

using pinned_ranges::or_in_pieces;

inline auto pieces_in(hipStream_t stream)
{
	return [=](uintptr_t to, uintptr_t from, size_t size) {
		return hipMemcpyAsync(reinterpret_cast<void *>(to), reinterpret_cast<void *>(from),
				      size, hipMemcpyDefault, stream);
	};
}

inline auto pieces_in(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
		      size_t count)
{
	return [chain = graph_chain(node, graph, after, count)](uintptr_t to, uintptr_t from,
								size_t size) mutable {
		return chain.append(hipGraphAddMemcpyNode1D, reinterpret_cast<void *>(to),
				    reinterpret_cast<void *>(from), size, hipMemcpyDefault);
	};
}

inline pinned_ranges::side side_of(hipPitchedPtr memory, hipPos at)
{
	pinned_ranges::side whole = { uintptr_t(memory.ptr), memory.pitch,
				      memory.pitch * memory.ysize };

	return { whole.row(at.y, at.z) + at.x, whole.pitch, whole.slice_pitch };
}

inline void wrap_rows()
{
	WRAP_CALL(hipMemcpy2DAsync, [](auto original, void *to, size_t to_pitch, const void *from,
				       size_t from_pitch, size_t width, size_t height,
				       hipMemcpyKind kind, hipStream_t stream) {
		pinned_ranges::rows all = {
			{ uintptr_t(to), to_pitch }, { uintptr_t(from), from_pitch }, width, height
		};

		return or_in_pieces(
			original(to, to_pitch, from, from_pitch, width, height, kind, stream), all,
			pieces_in(stream));
	});
	WRAP_CALL(hipDrvMemcpy3DAsync, [](auto original, auto *copy, hipStream_t stream) {
		auto all =
			pinned_ranges::rows_of<true>(*copy, hipMemoryTypeHost, hipMemoryTypeArray);

		return or_in_pieces(original(copy, stream), all, pieces_in(stream));
	});
}

inline void wrap_graphs()
{
	WRAP_CALL(hipGraphAddMemcpyNode1D, [](auto original, auto *node, auto graph, auto *after,
					      size_t count, void *to, const void *from, size_t size,
					      hipMemcpyKind kind) {
		return or_in_pieces(original(node, graph, after, count, to, from, size, kind),
				    { { uintptr_t(to) }, { uintptr_t(from) }, size },
				    pieces_in(node, graph, after, count));
	});
	WRAP_CALL(hipGraphAddMemcpyNode, [](auto original, auto *node, auto graph, auto *after,
					    size_t count, const hipMemcpy3DParms *copy) {
		pinned_ranges::rows all = { side_of(copy->dstPtr, copy->dstPos),
					    side_of(copy->srcPtr, copy->srcPos), copy->extent.width,
					    copy->extent.height, copy->extent.depth };

		return or_in_pieces(original(node, graph, after, count, copy), all,
				    pieces_in(node, graph, after, count));
	});
}

inline void install()
{
	pinned_ranges::install<pin, unpin>();
	WRAP_CALL(hipMemcpyAsync, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyHtoD, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyHtoDAsync, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyDtoHAsync, pinned_ranges::copy);
	wrap_rows();
	wrap_graphs();
}

} // namespace urpack::host_import
