// Pins the host memory that a program will copy often. The backend's own file, which comes before
// this one, binds its driver: success, invalid_value, pin() and unpin().
#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

namespace urpack
{

// The ranges that were pinned here. Memory that the program pinned by other means is left alone.
struct pinned_ranges {
	std::mutex mutex;
	std::map<uintptr_t, size_t> sizes;
};

// Never destroyed, since a program may release memory in a static destructor of its own.
inline pinned_ranges &pinned()
{
	static auto *ranges = new pinned_ranges;

	return *ranges;
}

// There is no count: a range that stayed pinned after it was freed would spoil later copies.
inline void forget(ur_context_handle_t context, void *memory)
{
	if (pinned().sizes.erase(uintptr_t(memory)))
		unpin(context, memory);
}

// Pinning is a hint. Where the driver declines, as for an overlap, copies are right but slower.
inline ur_result_t UR_APICALL import_host(ur_context_handle_t context, void *memory, size_t size)
try {
	std::lock_guard<std::mutex> lock(pinned().mutex);

	if (!memory)
		return UR_RESULT_ERROR_INVALID_NULL_POINTER;
	forget(context, memory);
	if (size && pin(context, memory, size))
		pinned().sizes[uintptr_t(memory)] = size;
	return UR_RESULT_SUCCESS;
} catch (ur_result_t error) {
	return error;
} catch (...) {
	return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

inline ur_result_t UR_APICALL release_host(ur_context_handle_t context, void *memory)
try {
	std::lock_guard<std::mutex> lock(pinned().mutex);

	forget(context, memory);
	return UR_RESULT_SUCCESS;
} catch (ur_result_t error) {
	return error;
}

template <typename Table> void offer_host_import(Table *table)
{
	table->pfnImportExp = import_host;
	table->pfnReleaseExp = release_host;
}

// How many of these bytes come before the next start or end of a pinned range.
inline size_t before_border(uintptr_t address, size_t size)
{
	std::lock_guard<std::mutex> lock(pinned().mutex);

	for (const auto &[start, length] : pinned().sizes)
		for (uintptr_t border : { start, start + length })
			if (border > address)
				return std::min(size, size_t(border - address));
	return size;
}

// The driver refuses a copy that runs out of a pinned range, so such a one goes in pieces.
template <typename Call, typename To, typename From, typename... Rest>
auto copy(Call call, To to, From from, size_t size, Rest... rest)
{
	auto result = call(to, from, size, rest...);

	if (result != invalid_value)
		return result;
	for (size_t done = 0; done < size;) {
		uintptr_t target = uintptr_t(to) + done, source = uintptr_t(from) + done;
		size_t piece = before_border(target, before_border(source, size - done));

		result = call(To(target), From(source), piece, rest...);
		if (result != success)
			break;
		done += piece;
	}
	return result;
}

} // namespace urpack
