// Tells a program that a GPU did not start: on stderr, and in the exception that libsycl throws.
#pragma once

#include <string>

#include "adapter/shared/last_error.hpp"

extern "C" {
void guard_say(bool *said, const char *format, ...);
// The backend's start.c has the words for an error of its driver.
void gpu_describe_failure(char *cause, size_t room, int gpu, int error);
}

namespace urpack::gpu_failure
{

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
	throw last_error::set(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
			      (vendor + (" " + cause)).c_str());
}

} // namespace urpack::gpu_failure
