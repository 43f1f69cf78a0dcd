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

// The driver refuses a copy that runs out of a pinned range, so such a one goes in pieces.
inline constexpr auto copy = [](auto call, auto to, auto from, size_t size, auto... rest) {
	constexpr auto invalid_value = driver::result(1);
	driver::result result = call(to, from, size, rest...);

	if (result != invalid_value)
		return result;
	for (size_t done = 0; done < size;) {
		uintptr_t target = uintptr_t(to) + done, source = uintptr_t(from) + done;
		size_t piece = before_border(target, before_border(source, size - done));

		result = call(decltype(to)(target), decltype(from)(source), piece, rest...);
		if (result != driver::success)
			break;
		done += piece;
	}
	return result;
};

} // namespace urpack::pinned_ranges
