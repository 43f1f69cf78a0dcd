// Drives src/adapter/mends/host_import.hpp with a driver that keeps CUDA's rules, and prints each
// call: it declines to pin an overlap, and refuses a copy that runs out of a pinned range.
#include <cstdio>
#include <map>

#define UR_APICALL
using ur_context_handle_t = void *;
enum ur_result_t {
	UR_RESULT_SUCCESS,
	UR_RESULT_ERROR_INVALID_NULL_POINTER,
	UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
};

static char memory[1000];
static std::map<long, long> ends;

namespace urpack
{
constexpr int success = 0, invalid_value = 1;

static bool pin(ur_context_handle_t, void *at, size_t size)
{
	long start = static_cast<char *>(at) - memory, end = start + long(size);

	for (auto [other_start, other_end] : ends)
		if (start < other_end && other_start < end)
			return false;
	ends[start] = end;
	return std::printf("pin %ld-%ld\n", start, end);
}

static void unpin(ur_context_handle_t, void *at)
{
	ends.erase(static_cast<char *>(at) - memory);
	std::printf("unpin %ld\n", static_cast<char *>(at) - memory);
}
} // namespace urpack

#include "adapter/mends/host_import.hpp"

static int driver_copy(unsigned long device, const char *host, size_t size)
{
	long start = host - memory, end = start + long(size);

	for (auto [pinned_start, pinned_end] : ends)
		if (pinned_start <= start && start < pinned_end && end > pinned_end)
			return urpack::invalid_value;
	std::printf("copy %ld-%ld to %lu\n", start, end, device);
	return urpack::success;
}

int main()
{
	int status = urpack::import_host(nullptr, memory + 100, 50);

	status |= urpack::import_host(nullptr, memory + 100, 100);
	status |= urpack::import_host(nullptr, memory + 150, 100);
	status |= urpack::import_host(nullptr, memory + 300, 100);
	status |= urpack::copy(driver_copy, 0UL, memory + 110, size_t(20));
	status |= urpack::copy(driver_copy, 0UL, memory + 110, size_t(400));
	for (int start : { 150, 100, 100 })
		status |= urpack::release_host(nullptr, memory + start);
	return status;
}
