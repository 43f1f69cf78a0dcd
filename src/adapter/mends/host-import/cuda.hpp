// Pins the host memory that a program will copy often.
#pragma once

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

// The source or the target of a copy of rows.
struct block {
	uintptr_t start;
	size_t pitch, slice_pitch;

	void add_slices(size_t rows, size_t first)
	{
		slice_pitch = rows * pitch;
		start += first * slice_pitch;
	}
	CUdeviceptr row(size_t y, size_t z) const
	{
		return start + y * pitch + z * slice_pitch;
	}
};

inline block block_at(CUmemorytype type, const void *host, CUdeviceptr device, size_t x, size_t y,
		      size_t pitch)
{
	uintptr_t base = type == CU_MEMORYTYPE_HOST ? uintptr_t(host) : uintptr_t(device);

	return { base + x + y * pitch, pitch, 0 };
}

// For a copy that the driver has refused. If a border is the cause, it goes row by row.
template <class Description> CUresult copy_rows(const Description *copy, CUstream stream)
{
	block from = block_at(copy->srcMemoryType, copy->srcHost, copy->srcDevice,
			      copy->srcXInBytes, copy->srcY, copy->srcPitch);
	block to = block_at(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes,
			    copy->dstY, copy->dstPitch);
	size_t width = copy->WidthInBytes, height = copy->Height, depth = 1;

	if constexpr (std::is_same_v<Description, CUDA_MEMCPY3D>) {
		from.add_slices(copy->srcHeight, copy->srcZ);
		to.add_slices(copy->dstHeight, copy->dstZ);
		depth = copy->Depth;
	}

	auto crosses_border = [&](const block &side) {
		size_t span = side.row(height - 1, depth - 1) + width - side.start;

		return pinned_ranges::before_border(side.start, span) < span;
	};

	if (copy->srcMemoryType == CU_MEMORYTYPE_ARRAY ||
	    copy->dstMemoryType == CU_MEMORYTYPE_ARRAY || !height || !depth ||
	    !(crosses_border(to) || crosses_border(from)))
		return CUDA_ERROR_INVALID_VALUE;
	for (size_t z = 0; z < depth; z++)
		for (size_t y = 0; y < height; y++)
			if (CUresult error = pinned_ranges::copy(cuMemcpyAsync, to.row(y, z),
								 from.row(y, z), width, stream))
				return error;
	return CUDA_SUCCESS;
}

inline constexpr auto copy_block = [](auto original, auto *copy, CUstream stream) {
	CUresult result = original(copy, stream);

	return result == CUDA_ERROR_INVALID_VALUE ? copy_rows(copy, stream) : result;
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
}

} // namespace urpack::host_import
