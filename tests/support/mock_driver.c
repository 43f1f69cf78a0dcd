/*
 * Stands in for libcuda.so.1: its GPUs and their primary contexts. It compiles alone, which is
 * enough to list devices; mock_cuda/ adds what runs on them. The environment says how it behaves:
 *   MOCK_GPUS    compute capabilities, as in "80,90"
 *   MOCK_STATES  what making a context gives on each GPU, as in "0,46": 46 is busy, 2 full and
 *                214 broken
 *   MOCK_MODE    the compute mode of every GPU; 3 is exclusive
 *   MOCK_CUDA    what cuDriverGetVersion() gives; 13000 if unset
 *   MOCK_ERROR   what cuInit() gives
 *   MOCK_FAULT   init-crash, init-hang, context-crash, context-hang, context-full, prohibited,
 *                or reserve: cuInit() needs 64 GiB of address space
 *   MOCK_TRACE   if set, a line on stderr tells of each context that is made
 * The node's GPU N is at PCI bus 0x10 + N, and each byte of its UUID is 0x11 * (N + 1).
 * CUDA_VISIBLE_DEVICES takes numbers and UUIDs. Like the real one, cuInit() loads the library that
 * CUDA_INJECTION64_PATH names.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MOST_GPUS = 15
};

/* The visible GPUs. A pointer to one is its context. */
static struct gpu {
	int on_node, capability, state;
	_Atomic int holds;
} gpus[MOST_GPUS];
static int count;

static int number(const char *name, int otherwise)
{
	const char *value = getenv(name);

	return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static int numbers(const char *name, int *values)
{
	char *list = getenv(name);
	int found = 0;

	for (; list && *list && found < MOST_GPUS; list += *list == ',')
		values[found++] = (int)strtol(list, &list, 10);
	return found;
}

static int has_fault(const char *name)
{
	const char *fault = getenv("MOCK_FAULT");

	return fault && strcmp(fault, name) == 0;
}

static void misbehave(const char *crash, const char *hang)
{
	if (has_fault(crash))
		abort();
	while (has_fault(hang))
		pause();
}

/* The GPU that an item of CUDA_VISIBLE_DEVICES names, or -1. */
static int named_by(const char *item)
{
	if (strncmp(item, "GPU-", 4) == 0)
		return (int)strtol((char[]){ item[4], 0 }, NULL, 16) - 1;
	return *item >= '0' && *item <= '9' ? (int)strtol(item, NULL, 10) : -1;
}

/* As in the real driver, the list ends before the first item that names no GPU. */
static void find_gpus(void)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	int capabilities[MOST_GPUS], states[MOST_GPUS] = { 0 };
	int installed = numbers("MOCK_GPUS", capabilities), found = 0;

	numbers("MOCK_STATES", states);
	while (found < installed) {
		int on_node = visible ? named_by(visible) : found;

		if (on_node < 0 || on_node >= installed)
			break;
		gpus[found].on_node = on_node;
		gpus[found].capability = capabilities[on_node];
		gpus[found++].state = states[on_node];
		if (visible)
			visible = strchr(visible, ',') ? strchr(visible, ',') + 1 : "";
	}
	count = found;
}

int cuInit(unsigned flags)
{
	const char *injection = getenv("CUDA_INJECTION64_PATH");

	(void)flags;
	misbehave("init-crash", "init-hang");
	if (injection)
		dlopen(injection, RTLD_NOW);
	if (has_fault("reserve") &&
	    mmap(NULL, 64UL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		return 2;
	find_gpus();
	return number("MOCK_ERROR", count ? 0 : 100);
}

int cuDriverGetVersion(int *version)
{
	*version = number("MOCK_CUDA", 13000);
	return 0;
}

int cuGetErrorName(int error, const char **name)
{
	*name = error == 100 ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_MOCK";
	return 0;
}

int cuGetErrorString(int error, const char **text)
{
	return cuGetErrorName(error, text);
}

int cuDeviceGetCount(int *devices)
{
	*devices = count;
	return 0;
}

int cuDeviceGet(int *device, int index)
{
	*device = index;
	return index >= 0 && index < count ? 0 : 101;
}

int cuDeviceGetName(char *name, int size, int device)
{
	snprintf(name, (size_t)size, "Mock GPU %d", gpus[device].capability);
	return 0;
}

int cuDeviceGetUuid(char *uuid, int device)
{
	memset(uuid, 0x11 * (gpus[device].on_node + 1), 16);
	return 0;
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
	snprintf(address, (size_t)size, "0000:%02X:00.0", 0x10 + gpus[device].on_node);
	return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
	(void)device;
	*bytes = 16UL << 30;
	return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
	const struct gpu *gpu = &gpus[device];
	const int known[][2] = {
		{ 4, 64 }, /* a block's depth */
		{ 5, 0x7fffffff }, /* a grid's sides */
		{ 6, 65535 },
		{ 7, 65535 },
		{ 8, 48 << 10 }, /* shared memory */
		{ 10, 32 }, /* a warp */
		{ 12, 65536 }, /* registers */
		{ 16, 108 }, /* multiprocessors */
		{ 18, 0 }, /* integrated */
		{ 20, has_fault("prohibited") ? 2 : number("MOCK_MODE", 0) },
		{ 33, 0x10 + gpu->on_node }, /* PCI bus, device and domain */
		{ 34, 0 },
		{ 50, 0 },
		{ 39, 2048 }, /* threads of a multiprocessor */
		{ 75, gpu->capability / 10 },
		{ 76, gpu->capability % 10 },
		{ 97, 163 << 10 }, /* shared memory, on request */
	};

	*value = 1024;
	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
		if (known[i][0] == attribute)
			*value = known[i][1];
	return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
	struct gpu *gpu = &gpus[device];
	int error = has_fault("context-full") ? 2 : has_fault("prohibited") ? 46 : gpu->state;

	misbehave("context-crash", "context-hang");
	if (error)
		return error;
	if (gpu->holds++ == 0 && getenv("MOCK_TRACE"))
		fprintf(stderr, "mock: context on GPU %d\n", gpu->on_node);
	*context = gpu;
	return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
	if (!gpus[device].holds)
		return 201;
	gpus[device].holds--;
	return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
	*flags = 0;
	*active = gpus[device].holds > 0;
	return 0;
}

/* The device of a live context, or -1. */
int mock_device_of(const void *context)
{
	for (int device = 0; device < count; device++)
		if (context == &gpus[device] && gpus[device].holds)
			return device;
	return -1;
}
