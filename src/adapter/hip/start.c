#include <stdio.h>

#include "adapter/guard/driver_start.h"

enum {
	HIP_ERROR_NO_DEVICE = 100
};

/* Not hipInit(), which gives "invalid device" on a machine that merely has none. */
static enum guard_start start_runtime(char *cause, size_t room)
{
	const char *(*name_of)(int) = dlsym(RTLD_DEFAULT, "hipGetErrorName");
	int count = 0;
	int error = GUARD_CALL("hipGetDeviceCount", (int *), &count);

	if (error == HIP_ERROR_NO_DEVICE || (!error && !count))
		return GUARD_NO_DEVICE;
	if (!error)
		return GUARD_STARTED;
	snprintf(cause, room, "ROCm did not start (error %d, %s)", error,
		 name_of ? name_of(error) : "no name");
	return GUARD_FAILED;
}

const struct guard_backend guard_backend = { .devices = "AMD GPUs",
					     .number = 4,
					     .start = start_runtime };
