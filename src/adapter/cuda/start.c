#include <stdio.h>

#include "adapter/cuda/plain_name.h"
#include "adapter/guard/driver_start.h"

/* Values of CUresult. */
enum {
	CUDA_ERROR_OUT_OF_MEMORY = 2,
	CUDA_ERROR_STUB_LIBRARY = 34,
	CUDA_ERROR_DEVICE_UNAVAILABLE = 46,
	CUDA_ERROR_NO_DEVICE = 100,
	CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803
};

/* The mend lazy-start sets this. */
bool gpus_start_when_used;

static int contexts_held;

static void describe(char *cause, size_t room, const char *what, int error)
{
	const char *name = NULL;

	GUARD_CALL("cuGetErrorName", (int, const char **), error, &name);
	snprintf(cause, room, "%s (error %d%s%s)", what, error, name ? ", " : "", name ? name : "");
}

static const char *driver_trouble(int error)
{
	if (error == CUDA_ERROR_STUB_LIBRARY)
		return "libcuda.so.1 is the CUDA toolkit's stub, not the driver";
	if (error == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
		return "the driver's library and kernel module differ, as they do until a reboot";
	return "the driver did not start";
}

static const char *gpu_trouble(int error)
{
	if (error == CUDA_ERROR_OUT_OF_MEMORY)
		return "has no free memory";
	if (error == CUDA_ERROR_DEVICE_UNAVAILABLE)
		return "is held by another process, or prohibited";
	return "did not start";
}

/* lazy-start calls this too. */
void gpu_describe_failure(char *cause, size_t room, int gpu, int error)
{
	char what[80];

	snprintf(what, sizeof(what), "GPU %d %s", gpu, gpu_trouble(error));
	describe(cause, room, what, error);
}

static int hold_context(int index)
{
	int device = 0;
	int error = GUARD_CALL("cuDeviceGet", (int *, int), &device, index);
	void *context;

	return error ?: GUARD_CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device);
}

/*
 * Without lazy-start, the source makes a context on every GPU. It finds these made, so they cost no
 * time twice.
 */
static bool hold_contexts(int count, char *cause, size_t room)
{
	for (; contexts_held < count; contexts_held++) {
		int error = hold_context(contexts_held);

		if (error) {
			gpu_describe_failure(cause, room, contexts_held, error);
			return false;
		}
	}
	return true;
}

static enum guard_start start_driver(char *cause, size_t room)
{
	int error = GUARD_CALL("cuInit", (unsigned), 0);
	int count = 0;

	if (!error)
		error = GUARD_CALL("cuDeviceGetCount", (int *), &count);
	if (error == CUDA_ERROR_NO_DEVICE || (!error && !count))
		return GUARD_NO_DEVICE;
	if (error) {
		describe(cause, room, driver_trouble(error), error);
		return GUARD_FAILED;
	}
	if (!gpus_start_when_used && !hold_contexts(count, cause, room))
		return GUARD_FAILED;
	return cuda_alias_driver(cause, room) ? GUARD_STARTED : GUARD_FAILED;
}

static void release_contexts(void)
{
	for (int device = 0; contexts_held; contexts_held--)
		if (GUARD_CALL("cuDeviceGet", (int *, int), &device, contexts_held - 1) == 0)
			GUARD_CALL("cuDevicePrimaryCtxRelease_v2", (int), device);
}

const struct guard_backend guard_backend = {
	.devices = "NVIDIA GPUs",
	.number = 3,
	.tool = "nvidia-smi",
	.start = start_driver,
	.release = release_contexts,
};
