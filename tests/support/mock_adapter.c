/*
 * A CUDA adapter with just enough in it for Intel's libsycl to list GPUs and make queues. It starts
 * as a real one has to: the driver, then a context and UMF's CUDA provider for each GPU. With
 * MOCK_LAZY set, a GPU starts only when a queue is made on it.
 *
 * support/machine.py gives each function's place in the dispatch table as AT_name, from the
 * runtime's ur_api_funcs.def, and the constants of its ur_api.h. OLD_API is for oneAPI 2025.2.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The linters read this file without those macros. */
#ifdef AT_urAdapterGet

int cuInit(unsigned), cuDeviceGetCount(int *), cuDevicePrimaryCtxRetain(void **, int);
int umfCUDAMemoryProviderParamsCreate(void **),
	umfCUDAMemoryProviderParamsSetContext(void *, void *);
int umfCUDAMemoryProviderParamsSetMemoryType(void *, int);
int umfCUDAMemoryProviderParamsSetDevice(void *, int);
int umfMemoryProviderCreate(const void *, void *, void **);
const void *umfCUDAMemoryProviderOps(void);

static void *dispatch[512];

/* The loader finds an adapter's functions through the first word of each handle. */
static void **adapter = dispatch, **platform = dispatch, **devices[16];
static int device_count;

static int answer(const void *data, size_t size, size_t room, void *value, size_t *needed)
{
	if (value) {
		memset(value, 0, room);
		memcpy(value, data, size < room ? size : room);
	}
	if (needed)
		*needed = size;
	return 0;
}

#define NUMBER(number) answer(&(uint32_t){ number }, sizeof(uint32_t), room, value, needed)
#define HANDLE(handle) answer(&(void *){ handle }, sizeof(void *), room, value, needed)
#define TEXT(text) answer(text, sizeof(text), room, value, needed)
#define INFO_PARAMETERS void *handle, int what, size_t room, void *value, size_t *needed

static int succeed(void)
{
	return 0;
}

static int get_adapter(uint32_t room, void **handles, uint32_t *count)
{
	if (room && handles)
		*handles = &adapter;
	if (count)
		*count = 1;
	return 0;
}

static int adapter_info(INFO_PARAMETERS)
{
	return NUMBER(BACKEND_CUDA);
}

static int start_device(int index)
{
	const char *local_memory = getenv("UR_CUDA_MAX_LOCAL_MEM_SIZE");
	void *context, *parameters, *provider;

	return (local_memory && strtol(local_memory, NULL, 10) <= 0) ||
	       cuDevicePrimaryCtxRetain(&context, index) || !umfCUDAMemoryProviderOps() ||
	       umfCUDAMemoryProviderParamsCreate(&parameters) ||
	       umfCUDAMemoryProviderParamsSetContext(parameters, context) ||
	       umfCUDAMemoryProviderParamsSetDevice(parameters, index) ||
	       umfCUDAMemoryProviderParamsSetMemoryType(parameters, 2) ||
	       umfMemoryProviderCreate(umfCUDAMemoryProviderOps(), parameters, &provider);
}

#ifdef OLD_API
static int get_platform(void **owners, uint32_t owner_count, uint32_t room, void **handles,
			uint32_t *count)
#else
static int get_platform(void *owner, uint32_t room, void **handles, uint32_t *count)
#endif
{
	int error = cuInit(0);

	if (!error)
		cuDeviceGetCount(&device_count);
	for (int i = 0; !error && i < device_count; i++) {
		devices[i] = dispatch;
		error = getenv("MOCK_LAZY") ? 0 : start_device(i);
	}
	if (error && error != 100) {
		fputs("<CUDA>[ERROR]: the mock adapter cannot start\n", stderr);
		return UR_RESULT_ERROR_OUT_OF_RESOURCES;
	}
	if (room && handles)
		*handles = &platform;
	if (count)
		*count = 1;
	return 0;
}

static int platform_info(INFO_PARAMETERS)
{
	if (what == UR_PLATFORM_INFO_ADAPTER)
		return HANDLE(&adapter);
	return what == UR_PLATFORM_INFO_BACKEND ? NUMBER(BACKEND_CUDA) : TEXT("Mock CUDA");
}

static int get_devices(void *owner, int type, uint32_t room, void **handles, uint32_t *count)
{
	for (uint32_t i = 0; handles && i < room && i < (uint32_t)device_count; i++)
		handles[i] = &devices[i];
	if (count)
		*count = (uint32_t)device_count;
	return 0;
}

static int device_info(INFO_PARAMETERS)
{
	switch (what) {
	case UR_DEVICE_INFO_TYPE:
		return NUMBER(UR_DEVICE_TYPE_GPU);
	case UR_DEVICE_INFO_VENDOR_ID:
		return NUMBER(0x10de);
	case UR_DEVICE_INFO_PLATFORM:
		return HANDLE(&platform);
	case UR_DEVICE_INFO_NAME:
	case UR_DEVICE_INFO_VERSION:
	case UR_DEVICE_INFO_DRIVER_VERSION:
	case UR_DEVICE_INFO_EXTENSIONS:
		return TEXT("Mock");
	case UR_DEVICE_INFO_COMPONENT_DEVICES:
		return answer("", 0, room, value, needed);
	default:
		return HANDLE(NULL);
	}
}

static int make_context(uint32_t count, void **members, const void *properties, void **handle)
{
	*handle = &platform;
	return 0;
}

static int make_queue(void *context, void ***device, const void *properties, void **handle)
{
	*handle = &platform;
	if (getenv("MOCK_LAZY") && start_device((int)(device - devices)))
		return UR_RESULT_ERROR_OUT_OF_RESOURCES;
	return 0;
}

static int copy_table(void **table, int first, int last)
{
	for (size_t i = 0; i < sizeof(dispatch) / sizeof(dispatch[0]); i++)
		dispatch[i] = succeed;
	dispatch[AT_urAdapterGet] = get_adapter;
	dispatch[AT_urAdapterGetInfo] = adapter_info;
	dispatch[AT_urPlatformGet] = get_platform;
	dispatch[AT_urPlatformGetInfo] = platform_info;
	dispatch[AT_urDeviceGet] = get_devices;
	dispatch[AT_urDeviceGetInfo] = device_info;
	dispatch[AT_urContextCreate] = make_context;
	dispatch[AT_urQueueCreate] = make_queue;
	/* Not memcpy(): slots are measured with no other library loaded. */
	for (int i = first; i <= last; i++)
		table[i - first] = dispatch[i];
	return 0;
}

int ADAPTER_TABLE(int version, void **table)
{
	return copy_table(table, AT_urAdapterGet, LAST_urAdapter);
}

int urGetPlatformProcAddrTable(int version, void **table)
{
	return copy_table(table, AT_urPlatformGet, LAST_urPlatform);
}

int urGetContextProcAddrTable(int version, void **table)
{
	return copy_table(table, AT_urContextCreate, LAST_urContext);
}

int urGetQueueProcAddrTable(int version, void **table)
{
	return copy_table(table, AT_urQueueGetInfo, LAST_urQueue);
}

int urGetDeviceProcAddrTable(int version, void **table)
{
	return copy_table(table, AT_urDeviceGet, LAST_urDevice);
}

#endif
