/*
 * Stands in for libamdhip64.so.ROCM_MAJOR. The environment says how it behaves:
 *   MOCK_AMD_GPUS  what gcnArchName holds for each GPU, as in "gfx90a:xnack-,gfx942"
 *   MOCK_ERROR     what hipInit() gives
 *   MOCK_FULL      the gcnArchName of the GPUs that have no free memory
 * Like ROCm, it obeys HSA_OVERRIDE_GFX_VERSION, and sees no GPU when /dev/kfd is there and may not
 * be opened.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ROCM_MAJOR
#define ROCM_MAJOR 6
#endif

static char list[256];
static const char *targets[16];
static int count, current;

/* Keeps the GPUs that a variable lists by index, up to its first word that names none. */
static void apply_mask(const char *mask)
{
	const char *before[16];
	long known = count;

	if (!mask)
		return;
	memcpy(before, targets, sizeof(before));
	for (count = 0; count < 16 && *mask >= '0' && *mask < '0' + known; mask += mask[1] ? 2 : 1)
		targets[count++] = before[*mask - '0'];
}

int hipInit(unsigned flags)
{
	const char *error = getenv("MOCK_ERROR");

	(void)flags;
	count = 0;
	snprintf(list, sizeof(list), "%s", getenv("MOCK_AMD_GPUS") ?: "");
	for (char *word = strtok(list, ","); word && count < 16; word = strtok(NULL, ","))
		targets[count++] = word;
	apply_mask(getenv("ROCR_VISIBLE_DEVICES"));
	apply_mask(getenv("HIP_VISIBLE_DEVICES") ?: getenv("CUDA_VISIBLE_DEVICES"));
	apply_mask(getenv("GPU_DEVICE_ORDINAL"));
	if (access("/dev/kfd", R_OK | W_OK) < 0 && errno == EACCES)
		count = 0;
	if (error)
		return (int)strtol(error, NULL, 10);
	if (count)
		return 0;
	return ROCM_MAJOR < 6 ? 101 : 100;
}

int hipRuntimeGetVersion(int *version)
{
	*version = ROCM_MAJOR * 10000000 + 4 * 100000 + 43484;
	return 0;
}

const char *hipGetErrorName(int error)
{
	(void)error;
	return "hipErrorMock";
}

int hipGetDeviceCount(int *devices)
{
	*devices = count;
	return 0;
}

int hipDevicePrimaryCtxRetain(void **context, int device)
{
	*context = &targets[device];
	return 0;
}

int hipSetDevice(int device)
{
	current = device;
	return device < count ? 0 : 101;
}

int hipMalloc(void **memory, size_t size)
{
	*memory = strcmp(getenv("MOCK_FULL") ?: "", targets[current]) == 0 ? NULL : malloc(size);
	return *memory ? 0 : 2;
}

int hipFree(void *memory)
{
	free(memory);
	return 0;
}

int hipDeviceGetUuid(char *uuid, int device)
{
	memset(uuid, 'a' + device, 16);
	return 0;
}

static int describe(char *properties, size_t arch_offset, int device)
{
	const char *override = getenv("HSA_OVERRIDE_GFX_VERSION");

	/* A name with "gfx" in it is not the target. */
	snprintf(properties, 256, "Mock gfx0 GPU");
	snprintf(properties + arch_offset, 256, "%s", targets[device]);
	if (override) {
		char *rest;
		long major = strtol(override, &rest, 10);

		snprintf(properties + arch_offset, 256, "gfx%ld%c%c", major, rest[1], rest[3]);
	}
	return 0;
}

#if ROCM_MAJOR < 6
int hipGetDeviceProperties(char *properties, int device)
{
	return describe(properties, 396, device);
}
#else
int hipGetDevicePropertiesR0600(char *properties, int device)
{
	return describe(properties, 1160, device);
}
#endif
