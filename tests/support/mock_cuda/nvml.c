/*
 * Stands in for libnvidia-ml.so.1, with the GPUs of mock_driver.c. Like the real one, it ignores
 * CUDA_VISIBLE_DEVICES. GPU N's fan runs at 10 * (N + 1), its power limit is 100 W * (N + 1), and
 * only GPU 1 is slowed by its power cap. MOCK_NVML_ERROR is what nvmlInit() gives.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
	UNINITIALIZED = 1,
	NOT_FOUND = 6
};

static _Atomic int users;

int nvmlInit_v2(void)
{
	int error = (int)strtol(getenv("MOCK_NVML_ERROR") ?: "0", NULL, 10);

	users += !error;
	return error;
}

int nvmlShutdown(void)
{
	if (!users)
		return UNINITIALIZED;
	users--;
	return 0;
}

const char *nvmlErrorString(int error)
{
	return "mock error";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
	const char *gpus = getenv("MOCK_GPUS") ?: "";

	for (*count = *gpus != 0; *gpus; gpus++)
		*count += *gpus == ',';
	return users ? 0 : UNINITIALIZED;
}

/* A handle is the GPU's number plus 1. */
int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t *gpu)
{
	unsigned count;
	int error = nvmlDeviceGetCount_v2(&count);

	*gpu = index + 1;
	return error ?: index < count ? 0 : NOT_FOUND;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, uintptr_t *gpu)
{
	const char *bus = strchr(address, ':');

	return bus ? nvmlDeviceGetHandleByIndex_v2(strtoul(bus + 1, NULL, 16) - 0x10, gpu)
		   : NOT_FOUND;
}

int nvmlDeviceGetFanSpeed(uintptr_t gpu, unsigned *percent)
{
	*percent = 10 * gpu;
	return 0;
}

int nvmlDeviceGetPowerManagementLimit(uintptr_t gpu, unsigned *milliwatts)
{
	*milliwatts = 100000 * gpu;
	return 0;
}

int nvmlDeviceGetPowerManagementLimitConstraints(uintptr_t gpu, unsigned *least, unsigned *most)
{
	*least = 50000 * gpu;
	*most = 150000 * gpu;
	return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(uintptr_t gpu, unsigned long long *reasons)
{
	*reasons = gpu == 2 ? 4 : 0;
	return 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(uintptr_t gpu, unsigned long long *reasons)
{
	return nvmlDeviceGetCurrentClocksThrottleReasons(gpu, reasons);
}
