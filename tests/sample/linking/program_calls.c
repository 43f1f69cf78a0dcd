/*
 * Preloaded, this is the part that support/mock_adapter.c lacks: programs and kernels. It hands
 * libsycl's NVIDIA images to the mock driver, and prints the name of each kernel that it launches.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cuDevicePrimaryCtxRetain(void **, int), cuCtxSetCurrent(void *);
int cuModuleLoadData(void **, const void *), cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
		   void *, void **, void **);

struct device_binary {
	int type;
	const void *next;
	const char *target;
};

struct program {
	void *module;
};

struct kernel {
	char *name;
	void *function;
};

/* NOLINTBEGIN(misc-unused-parameters): the interface sets them */
int urDeviceSelectBinary(void *device, const struct device_binary *binaries, uint32_t count,
			 uint32_t *selected)
{
	for (*selected = 0; *selected < count; ++*selected)
		if (strcmp(binaries[*selected].target, "nvptx64") == 0)
			return 0;
	return 1;
}

int urPlatformGetBackendOption(void *platform, const char *option, const char **translated)
{
	*translated = "";
	return 0;
}

int urProgramCreateWithBinary(void *context, uint32_t count, void **devices, const size_t *sizes,
			      const void **images, const void *properties, struct program **program)
{
	void *driver_context;

	*program = malloc(sizeof(**program));
	return cuDevicePrimaryCtxRetain(&driver_context, 0) || cuCtxSetCurrent(driver_context) ||
	       cuModuleLoadData(&(*program)->module, images[0]);
}

int urKernelCreate(const struct program *program, const char *name, struct kernel **kernel)
{
	*kernel = malloc(sizeof(**kernel));
	(*kernel)->name = strdup(name);
	return cuModuleGetFunction(&(*kernel)->function, program->module, name);
}

/* libsycl asks only for the name. */
int urKernelGetInfo(const struct kernel *kernel, int what, size_t room, char *value, size_t *needed)
{
	if (value)
		snprintf(value, room, "%s", kernel->name);
	if (needed)
		*needed = strlen(kernel->name) + 1;
	return 0;
}

int urEnqueueKernelLaunch(void *queue, const struct kernel *kernel)
{
	puts(kernel->name);
	return cuLaunchKernel(kernel->function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}

/* NOLINTEND(misc-unused-parameters) */

static int succeed(void)
{
	return 0;
}

#define SUCCEEDS(name) int name(void) __attribute__((alias("succeed")))

SUCCEEDS(urProgramBuildExp);
SUCCEEDS(urProgramRetain);
SUCCEEDS(urProgramRelease);
SUCCEEDS(urKernelGetGroupInfo);
SUCCEEDS(urKernelSetExecInfo);
SUCCEEDS(urKernelRetain);
SUCCEEDS(urKernelRelease);
