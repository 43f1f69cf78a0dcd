// The host memory that a program has had pinned, and copies that cross its borders.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#include "adapter/shared/mend.hpp"

namespace urpack::pinned_ranges
{

// Memory that the program pinned by other means is not listed, and is left alone.
struct ranges {
	std::mutex lock;
	std::map<uintptr_t, size_t> sizes;
};

// Never destroyed, since a program may release memory in a static destructor of its own.
inline ranges &pinned()
{
	static auto *all = new ranges;

	return *all;
}

inline bool is_pinned(uintptr_t address)
{
	std::lock_guard<std::mutex> hold(pinned().lock);
	auto after = pinned().sizes.upper_bound(address);

	return after != pinned().sizes.begin() &&
	       address - std::prev(after)->first < std::prev(after)->second;
}

// Fills the slots of prepare_for_device_copy and release_from_device_copy.
//
// Pinning is a hint. Where the driver declines, as for an overlap, copies are right but slower.
// There is no count: a range that stayed pinned after it was freed would spoil later copies.
template <bool pin(ur_context_handle_t, void *, size_t), void unpin(ur_context_handle_t, void *)>
void install()
{
	WRAP(USMExp.pfnImportExp, [](auto, ur_context_handle_t context, void *memory, size_t size) {
		std::lock_guard<std::mutex> hold(pinned().lock);

		if (!memory)
			return UR_RESULT_ERROR_INVALID_NULL_POINTER;
		if (pinned().sizes.erase(uintptr_t(memory)))
			unpin(context, memory);
		if (size && pin(context, memory, size))
			pinned().sizes[uintptr_t(memory)] = size;
		return UR_RESULT_SUCCESS;
	});
	WRAP(USMExp.pfnReleaseExp, [](auto, ur_context_handle_t context, void *memory) {
		std::lock_guard<std::mutex> hold(pinned().lock);

		if (pinned().sizes.erase(uintptr_t(memory)))
			unpin(context, memory);
		return UR_RESULT_SUCCESS;
	});
	// The source would take pinned memory for the host's USM.
	WRAP(USM.pfnGetMemAllocInfo,
	     [](auto original, auto context, const void *memory, auto what, auto... rest) {
		     if (!is_pinned(uintptr_t(memory)))
			     return original(context, memory, what, rest...);
		     return what == UR_USM_ALLOC_INFO_TYPE ? answer(UR_USM_TYPE_UNKNOWN, rest...)
							   : UR_RESULT_ERROR_INVALID_VALUE;
	     });
}

// How many of these bytes come before the next start or end of a pinned range.
inline size_t before_border(uintptr_t address, size_t size)
{
	std::lock_guard<std::mutex> hold(pinned().lock);

	for (const auto &[start, length] : pinned().sizes)
		for (uintptr_t border : { start, start + length })
			if (border > address)
				return std::min(size, size_t(border - address));
	return size;
}

// The source or the target of a copy.
struct side {
	uintptr_t start;
	size_t pitch = 0, slice_pitch = 0;

	uintptr_t row(size_t y, size_t z) const
	{
		return start + y * pitch + z * slice_pitch;
	}
};

struct rows {
	side to, from;
	size_t width, height = 1, depth = 1;

	bool crosses_border(const side &one) const
	{
		size_t span = one.row(height - 1, depth - 1) + width - one.start;

		return width && height && depth && before_border(one.start, span) < span;
	}
};

// The driver refuses a copy that runs out of a pinned range. Where that explains its `result`, the
// copy is made again in pieces, each by copy_piece(to, from, size).
template <class Copy>
driver::result or_in_pieces(driver::result result, const rows &all, Copy copy_piece)
{
	constexpr auto invalid_value = driver::result(1);

	if (result != invalid_value ||
	    !(all.crosses_border(all.to) || all.crosses_border(all.from)))
		return result;
	for (size_t row = 0; row < all.height * all.depth; row++) {
		uintptr_t to = all.to.row(row % all.height, row / all.height);
		uintptr_t from = all.from.row(row % all.height, row / all.height);

		for (size_t done = 0, size; done < all.width; done += size) {
			size = before_border(to + done,
					     before_border(from + done, all.width - done));
			result = copy_piece(to + done, from + done, size);
			if (result != driver::success)
				return result;
		}
	}
	return result;
}

// Wraps a driver call that copies one row.
inline constexpr auto copy = [](auto call, auto to, auto from, size_t size, auto... rest) {
	return or_in_pieces(
		call(to, from, size, rest...), { { uintptr_t(to) }, { uintptr_t(from) }, size },
		[&](uintptr_t target, uintptr_t source, size_t piece) {
			return call(decltype(to)(target), decltype(from)(source), piece, rest...);
		});
};

// The rows of a CUDA_MEMCPY2D or 3D, or of HIP's twins of them. `host` and `array` are the driver's
// names for those kinds of memory. A copy of an image has no rows, and is never divided.
template <bool has_slices, class Description, class Type>
rows rows_of(const Description &copy, Type host, Type array)
{
	if (copy.srcMemoryType == array || copy.dstMemoryType == array)
		return {};

	uintptr_t to =
		copy.dstMemoryType == host ? uintptr_t(copy.dstHost) : uintptr_t(copy.dstDevice);
	uintptr_t from =
		copy.srcMemoryType == host ? uintptr_t(copy.srcHost) : uintptr_t(copy.srcDevice);
	rows all = { { to + copy.dstXInBytes + size_t(copy.dstY) * copy.dstPitch, copy.dstPitch },
		     { from + copy.srcXInBytes + size_t(copy.srcY) * copy.srcPitch, copy.srcPitch },
		     copy.WidthInBytes,
		     copy.Height };

	if constexpr (has_slices) {
		all.to.slice_pitch = copy.dstHeight * all.to.pitch;
		all.to.start += copy.dstZ * all.to.slice_pitch;
		all.from.slice_pitch = copy.srcHeight * all.from.pitch;
		all.from.start += copy.srcZ * all.from.slice_pitch;
		all.depth = copy.Depth;
	}
	return all;
}

} // namespace urpack::pinned_ranges
