// The driver aligns memory to 256 bytes. For more, this allocates a larger block and gives the
// program an address inside it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

#include "adapter/shared/mend.hpp"

namespace urpack::aligned_alloc
{

constexpr size_t driver_alignment = 256;
// From this size the driver tends to give whole pages, which need no padding.
constexpr size_t large_page = 2 << 20;

struct padded {
	void *block;
	size_t size; // as the program asked
};

// By the address that the program has. Never destroyed, since a static destructor may free memory.
inline auto &allocations = *new std::map<uintptr_t, padded>;
inline std::mutex lock;
inline std::atomic<bool> in_use;

// `allocate` takes a size, and throws if it fails.
template <class Allocate>
void *allocate_aligned(ur_context_handle_t context, size_t alignment, size_t size,
		       Allocate allocate)
{
	if (size >= large_page) {
		void *plain = allocate(size);

		if (uintptr_t(plain) % alignment == 0)
			return plain;
		unmended.USM.pfnFree(context, plain);
	}

	void *block = allocate(size + alignment);
	uintptr_t start = (uintptr_t(block) + alignment - 1) / alignment * alignment;
	std::lock_guard<std::mutex> hold(lock);

	allocations[start] = { block, size };
	in_use = true;
	return reinterpret_cast<void *>(start);
}

inline constexpr auto aligning = [](auto original, ur_context_handle_t context, auto... rest) {
	auto arguments = std::tuple(context, rest...);
	auto &description = std::get<const ur_usm_desc_t *>(arguments);
	size_t &size = std::get<size_t>(arguments),
	       alignment = description ? description->align : 0;
	void **memory = std::get<void **>(arguments);

	// The source serves the first case, and refuses the others.
	if (alignment <= driver_alignment || alignment & (alignment - 1) || !size ||
	    size > SIZE_MAX - alignment)
		return original(context, rest...);

	ur_usm_desc_t unaligned = *description;

	unaligned.align = 0;
	description = &unaligned;
	*memory = allocate_aligned(context, alignment, size, [&](size_t bytes) {
		size = bytes;
		check(std::apply(original, arguments));
		return *memory;
	});
	return UR_RESULT_SUCCESS;
};

// What the source knows this memory as. It is forgotten here.
inline void *take_block(void *memory)
{
	std::lock_guard<std::mutex> hold(lock);
	auto entry = allocations.extract(uintptr_t(memory));

	return entry ? entry.mapped().block : memory;
}

// The start and size of the padded allocation that holds this address. The size is 0 if none does.
inline std::pair<uintptr_t, size_t> extent_of(uintptr_t address)
{
	std::lock_guard<std::mutex> hold(lock);
	auto found = allocations.upper_bound(address);

	if (found == allocations.begin())
		return {};
	--found;
	return { found->first,
		 address - found->first < found->second.size ? found->second.size : 0 };
}

inline void install()
{
	WRAP(USM.pfnHostAlloc, aligning);
	WRAP(USM.pfnDeviceAlloc, aligning);
	WRAP(USM.pfnSharedAlloc, aligning);
	WRAP(USM.pfnFree, [](auto original, auto context, void *memory) {
		return original(context, in_use ? take_block(memory) : memory);
	});
	WRAP(USM.pfnGetMemAllocInfo,
	     [](auto original, auto context, const void *memory, auto what, auto... rest) {
		     if (what == UR_USM_ALLOC_INFO_BASE_PTR || what == UR_USM_ALLOC_INFO_SIZE)
			     if (auto [start, size] = extent_of(uintptr_t(memory)); size)
				     return answer(what == UR_USM_ALLOC_INFO_SIZE ? size : start,
						   rest...);
		     return original(context, memory, what, rest...);
	     });
}

} // namespace urpack::aligned_alloc
