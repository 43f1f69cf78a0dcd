// The adapter, its platform, devices and contexts.
#include "device.hpp"

#include <array>
#include <chrono>

struct ur_adapter_handle_t_ : handle {
};

struct ur_platform_handle_t_ : handle {
	std::vector<ur_device_handle_t> devices;

	// Fault: it starts every GPU.
	ur_platform_handle_t_()
	{
		int count;

		must(cuInit(0));
		must(cuDeviceGetCount(&count));
		for (int index = 0; index < count; index++)
			devices.push_back(new ur_device_handle_t_(this, index));
	}
};

static ur_adapter_handle_t_ the_adapter;

ur_device_handle_t_::ur_device_handle_t_(ur_platform_handle_t platform, int index)
    : platform(platform)
{
	must(cuDeviceGet(&number, index));
	must(cuDevicePrimaryCtxRetain(&context, number));
	activate(this);
	must(cuEventCreate(&base, CU_EVENT_DEFAULT));
	must(cuEventRecord(base, nullptr));
}

// Fault: a float loses the microseconds as the process grows older.
uint64_t ur_device_handle_t_::time_of(CUevent event) const
{
	float milliseconds;

	must(cuEventSynchronize(event));
	must(cuEventElapsedTime(&milliseconds, base, event));
	return uint64_t(milliseconds * 1e6);
}

template <class Handle>
static ur_result_t give_list(const std::vector<Handle> &all, uint32_t room, Handle *handles,
			     uint32_t *count)
{
	for (uint32_t i = 0; handles && i < room && i < all.size(); i++)
		handles[i] = all[i];
	if (count)
		*count = all.size();
	return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterGet(uint32_t room, ur_adapter_handle_t *adapters, uint32_t *count)
{
	return give_list({ &the_adapter }, room, adapters, count);
}

ur_result_t urAdapterRetain(ur_adapter_handle_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterRelease(ur_adapter_handle_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterSetLoggerCallback(ur_adapter_handle_t, ur_logger_callback_t, void *,
				       ur_logger_level_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterGetInfo(ur_adapter_handle_t, ur_adapter_info_t, INFO_PARAMETERS)
{
	return ANSWER(UR_BACKEND_CUDA);
}

ur_result_t urPlatformGet(ur_adapter_handle_t, uint32_t room, ur_platform_handle_t *platforms,
			  uint32_t *count)
{
	return attempt([&] {
		static auto *platform = new ur_platform_handle_t_;

		give_list({ platform }, room, platforms, count);
	});
}

ur_result_t urPlatformGetInfo(ur_platform_handle_t, ur_platform_info_t what, INFO_PARAMETERS)
{
	if (what == UR_PLATFORM_INFO_ADAPTER)
		return ANSWER(&the_adapter);
	return what == UR_PLATFORM_INFO_BACKEND ? ANSWER(UR_BACKEND_CUDA) : ANSWER("Sample");
}

ur_result_t urDeviceGet(ur_platform_handle_t platform, ur_device_type_t type, uint32_t room,
			ur_device_handle_t *devices, uint32_t *count)
{
	if (type == UR_DEVICE_TYPE_CPU)
		return give_list({}, room, devices, count);
	return give_list(platform->devices, room, devices, count);
}

ur_result_t urDeviceRetain(ur_device_handle_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urDeviceRelease(ur_device_handle_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urDeviceGetNativeHandle(ur_device_handle_t device, ur_native_handle_t *native)
{
	*native = device->number;
	return UR_RESULT_SUCCESS;
}

ur_result_t urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t what, INFO_PARAMETERS)
{
	switch (what) {
	case UR_DEVICE_INFO_TYPE:
		return ANSWER(UR_DEVICE_TYPE_GPU);
	case UR_DEVICE_INFO_VENDOR_ID:
		return ANSWER(0x10de);
	case UR_DEVICE_INFO_PLATFORM:
		return ANSWER(device->platform);
	case UR_DEVICE_INFO_NAME:
	case UR_DEVICE_INFO_VERSION:
	case UR_DEVICE_INFO_DRIVER_VERSION:
	case UR_DEVICE_INFO_EXTENSIONS:
		return ANSWER("Sample");
	case UR_DEVICE_INFO_QUEUE_PROPERTIES:
		return ANSWER(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
			      UR_QUEUE_FLAG_PROFILING_ENABLE);
	case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
		return ANSWER(std::array<size_t, 3>{ 1024, 1024, 64 });
	case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
	case UR_DEVICE_INFO_AVAILABLE:
	case UR_DEVICE_INFO_USM_HOST_SUPPORT:
	case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
	case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
	case UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP:
		return ANSWER(1);
	case UR_DEVICE_INFO_COMPONENT_DEVICES:
	case UR_DEVICE_INFO_COMPOSITE_DEVICE:
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	default:
		return ANSWER(uint64_t(0));
	}
}

// Fault: each reading of the device's clock waits, and leaks its event.
ur_result_t urDeviceGetGlobalTimestamps(ur_device_handle_t device, uint64_t *on_device,
					uint64_t *on_host)
{
	return attempt([&] {
		CUevent now;

		if (on_device) {
			activate(device);
			must(cuEventCreate(&now, CU_EVENT_DEFAULT));
			must(cuEventRecord(now, nullptr));
			*on_device = device->time_of(now);
		}
		if (on_host)
			*on_host = std::chrono::steady_clock::now().time_since_epoch().count();
	});
}

ur_result_t urContextCreate(uint32_t count, const ur_device_handle_t *devices,
			    const ur_context_properties_t *, ur_context_handle_t *context)
{
	*context = new ur_context_handle_t_;
	(*context)->devices.assign(devices, devices + count);
	return UR_RESULT_SUCCESS;
}

ur_result_t urContextRetain(ur_context_handle_t context)
{
	return retain(context);
}

ur_result_t urContextRelease(ur_context_handle_t context)
{
	return release(context);
}

// Fault: it has no 2D fill.
ur_result_t urContextGetInfo(ur_context_handle_t context, ur_context_info_t what, INFO_PARAMETERS)
{
	auto &devices = context->devices;

	if (what == UR_CONTEXT_INFO_NUM_DEVICES)
		return ANSWER(uint32_t(devices.size()));
	if (what != UR_CONTEXT_INFO_DEVICES)
		return ANSWER(false);
	if (needed)
		*needed = devices.size() * sizeof(devices[0]);
	return give_list(devices, room / sizeof(devices[0]), (ur_device_handle_t *)value, nullptr);
}
