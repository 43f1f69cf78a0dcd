// Just enough of an adapter for Intel's loader and libsycl to list its devices.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.hpp"
#include "ur_api.h"
#include "ur_ddi.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct ddi_getter {
	static const ur_dditable_t *value();
};

// Trait: the loader finds an adapter's functions through the first word of each handle.
static struct handle {
	const ur_dditable_t *tables = ddi_getter::value();
} adapter, platform, devices[16], context, queue;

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

template <class type> static int answer(type data, size_t room, void *value, size_t *needed)
{
	return answer(&data, sizeof(data), room, value, needed);
}

#define NUMBER(number) answer<uint32_t>(number, room, value, needed)
#define HANDLE(pointer) answer<handle *>(pointer, room, value, needed)
#define TEXT(text) answer(text, sizeof(text), room, value, needed)
#define INFO_PARAMETERS void *, int what, size_t room, void *value, size_t *needed

static int list(handle *first, uint32_t number, uint32_t room, void **handles, uint32_t *count)
{
	for (uint32_t i = 0; handles && i < room && i < number; i++)
		handles[i] = first + i;
	if (count)
		*count = number;
	return 0;
}

// Trait: the adapter is made once and freed with its last user, so a later one crashes.
static int adapter_users;
static bool adapter_freed;

static int retain_adapter()
{
	if (adapter_freed)
		abort();
	adapter_users++;
	return 0;
}

static int release_adapter()
{
	adapter_freed = --adapter_users == 0;
	if (adapter_freed && getenv("SAMPLE_TELLS_OF_ITS_END"))
		fputs("<SAMPLE> the adapter is freed\n", stderr);
	return 0;
}

static int get_adapter(uint32_t room, void **handles, uint32_t *count)
{
	if (room && handles)
		retain_adapter();
	return list(&adapter, 1, room, handles, count);
}

static int adapter_info(INFO_PARAMETERS)
{
	return NUMBER(sample_backend);
}

// Trait: it tells of a failure itself, and the error aborts a SYCL program.
#ifdef SAMPLE_OF_2025_2
static int get_platform(void **, uint32_t, uint32_t room, void **handles, uint32_t *count)
#else
static int get_platform(void *, uint32_t room, void **handles, uint32_t *count)
#endif
{
	if (sample_start() == 0)
		return list(&platform, 1, room, handles, count);
	fputs("<SAMPLE>[ERROR]: the adapter cannot start\n", stderr);
	return UR_RESULT_ERROR_OUT_OF_RESOURCES;
}

static int platform_info(INFO_PARAMETERS)
{
	if (what == UR_PLATFORM_INFO_ADAPTER)
		return HANDLE(&adapter);
	return what == UR_PLATFORM_INFO_BACKEND ? NUMBER(sample_backend) : TEXT("Sample");
}

static int get_devices(void *, int, uint32_t room, void **handles, uint32_t *count)
{
	return list(devices, sample_device_count, room, handles, count);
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
	case UR_DEVICE_INFO_COMPONENT_DEVICES:
		return answer("", 0, room, value, needed);
	case UR_DEVICE_INFO_NAME:
	case UR_DEVICE_INFO_VERSION:
	case UR_DEVICE_INFO_DRIVER_VERSION:
	case UR_DEVICE_INFO_EXTENSIONS:
		return TEXT("Sample");
	default:
		return HANDLE(nullptr);
	}
}

template <handle *made> static int create(void *, void *, void *, handle **result)
{
	*result = made;
	return 0;
}

static int succeed()
{
	return 0;
}

// A function of an experimental table gives 1000 plus its place in the source's table.
template <int place> static void *numbered(size_t wanted)
{
	int (*function)() = [] { return 1000 + place; };

	if constexpr (place < 24)
		if (wanted > place)
			return numbered<place + 1>(wanted);
	return (void *)function;
}

static int fill(const char *name, unsigned version, void **slots, size_t count)
{
	if (version != 12)
		return 1;
	for (size_t i = 0; i < count; i++)
		slots[i] = strstr(name, "Exp") ? numbered<0>(i) : (void *)succeed;
	if (!strcmp(name, "Adapter") || !strcmp(name, "Global")) {
		slots[0] = (void *)get_adapter, slots[1] = (void *)release_adapter;
		slots[2] = (void *)retain_adapter, slots[4] = (void *)adapter_info;
	}
	if (!strcmp(name, "Context"))
		slots[0] = (void *)create<&context>;
	if (!strcmp(name, "Queue") && count > 1)
		slots[1] = (void *)create<&queue>;
	if (!strcmp(name, "Platform"))
		slots[0] = (void *)get_platform, slots[1] = (void *)platform_info;
	if (!strcmp(name, "Device"))
		slots[0] = (void *)get_devices, slots[1] = (void *)device_info;
	return 0;
}

#define TABLE(name)                                                                                \
	EXPORT int urGet##name##ProcAddrTable(unsigned version, void *table)                       \
	{                                                                                          \
		return fill(#name, version, (void **)table,                                        \
			    sizeof(ur_dditable_t::name) / sizeof(void *));                         \
	}
#include "tables.def"
#undef TABLE

const ur_dditable_t *ddi_getter::value()
{
	static ur_dditable_t tables;

#define TABLE(name) urGet##name##ProcAddrTable(12, &tables.name);
#include "tables.def"
	return &tables;
}

// Trait: it needs the C++ library.
EXPORT int urSampleStart()
{
	const char *origin = sample_origin();

	if (!sample_allocate({}))
		throw origin;
	return sample_start();
}
