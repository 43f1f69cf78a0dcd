#include <stdio.h>

#include "adapter/guard/driver_start.h"

enum {
	HIP_ERROR_NO_DEVICE = 100
};

static const char *error_name(int error)
{
	const char *(*name_of)(int) = guard_symbol("hipGetErrorName");

	return name_of ? name_of(error) : "no name";
}

/* For the mend lazy-start. */
void gpu_describe_failure(char *cause, size_t room, int gpu, int error)
{
	snprintf(cause, room, "GPU %d did not start (error %d, %s)", gpu, error, error_name(error));
}

/* Not hipInit(), which gives "invalid device" on a machine that merely has none. */
static enum guard_start start_runtime(char *cause, size_t room)
{
	int count = 0;
	int error = GUARD_CALL("hipGetDeviceCount", (int *), &count);

	if (error == HIP_ERROR_NO_DEVICE || (!error && !count))
		return GUARD_NO_DEVICE;
	if (!error)
		return GUARD_STARTED;
	snprintf(cause, room, "ROCm did not start (error %d, %s)", error, error_name(error));
	return GUARD_FAILED;
}

const struct guard_backend guard_backend = {
	.devices = "AMD GPUs", .number = 4, .tool = "rocminfo", .start = start_runtime
};
