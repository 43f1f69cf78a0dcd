// Tells a program that a GPU did not start: on stderr, and in the exception that libsycl throws.
#pragma once

#include <string>

#include "adapter/shared/mend.hpp"

extern "C" {
void guard_say(bool *said, const char *format, ...);
// The backend's start.c has the words for an error of its driver.
void gpu_describe_failure(char *cause, size_t room, int gpu, int error);
}

namespace urpack::gpu_failure
{

inline thread_local char last_line[256];
inline thread_local bool unread;

inline std::string cause_of(int gpu, driver::result error)
{
	char cause[200];

	gpu_describe_failure(cause, sizeof(cause), gpu, error);
	return cause;
}

// `said` is the GPU's own, so that stderr gets one line for each.
[[noreturn]] inline void report(const char *vendor, const std::string &cause, bool *said)
{
	guard_say(said, "%s %s", vendor, cause.c_str());
	snprintf(last_line, sizeof(last_line), "oneapi-ur: %s %s", vendor, cause.c_str());
	unread = true;
	throw UR_RESULT_ERROR_ADAPTER_SPECIFIC;
}

// libsycl asks for the last error when it gets UR_RESULT_ERROR_ADAPTER_SPECIFIC. Up to oneAPI
// 2025.3 it takes the code from this call's result, and 2025.2 takes success for a mere warning.
inline void install()
{
#ifdef URPACK_TABLE_Global
#define LAST_ERROR_SLOT Global.pfnAdapterGetLastError
#else
#define LAST_ERROR_SLOT Adapter.pfnGetLastError
#endif

	WRAP(LAST_ERROR_SLOT, [](auto original, auto adapter, const char **line, int32_t *error) {
		if (!unread)
			return original(adapter, line, error);
		unread = false;
		*line = last_line;
		*error = UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE;
		return UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE;
	});
}

} // namespace urpack::gpu_failure
