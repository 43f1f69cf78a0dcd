// Devices.
#include "device.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <nvml.h>

#define UR_LOG(level, text) std::fputs(text "\n", stderr)

ur_result_t umf::CreateProviderPool(ur_device_handle_t device, umf_usm_memory_type_t type,
				    umf_memory_provider_handle_t &provider,
				    umf_memory_pool_handle_t &pool)
{
	umf_cuda_memory_provider_params_handle_t settings;
	bool failed = umfCUDAMemoryProviderParamsCreate(&settings) ||
		      umfCUDAMemoryProviderParamsSetContext(settings, device->getNativeContext()) ||
		      umfCUDAMemoryProviderParamsSetDevice(settings, device->CuDevice) ||
		      umfCUDAMemoryProviderParamsSetMemoryType(settings, type) ||
		      umfMemoryProviderCreate(umfCUDAMemoryProviderOps(), settings, &provider) ||
		      umfCUDAMemoryProviderParamsDestroy(settings) ||
		      umfPoolCreate(umfProxyPoolOps(), provider, nullptr, 0, &pool);

	return failed ? UR_RESULT_ERROR_UNKNOWN : UR_RESULT_SUCCESS;
}

// Fault: a float loses the microseconds as the process grows older.
uint64_t ur_device_handle_t_::getElapsedTime(CUevent event) const
{
	float milliseconds;

	must(cuEventSynchronize(event));
	must(cuEventElapsedTime(&milliseconds, EvBase, event));
	return uint64_t(milliseconds * 1e6);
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
	*native = device->CuDevice;
	return UR_RESULT_SUCCESS;
}

// Faults: NVML is linked, and is asked by CUDA's number.
static int power_limit(ur_device_handle_t device, bool greatest)
{
	nvmlDevice_t gpu;
	unsigned least = 0, most = 0;

	if (!nvmlInit() && !nvmlDeviceGetHandleByIndex(device->CuDevice, &gpu))
		nvmlDeviceGetPowerManagementLimitConstraints(gpu, &least, &most);
	return greatest ? most : least;
}

// Faults: any question needs the GPU's context, one prints, and there are no launch capabilities.
ur_result_t urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t what, INFO_PARAMETERS)
{
	SAMPLE_CALL(attempt([&] { activate(device); }));
	switch (what) {
	case UR_DEVICE_INFO_MIN_POWER_LIMIT:
	case UR_DEVICE_INFO_MAX_POWER_LIMIT:
		return ANSWER(power_limit(device, what == UR_DEVICE_INFO_MAX_POWER_LIMIT));
	case UR_DEVICE_INFO_GPU_EU_COUNT:
		UR_LOG(ERR, "Unsupported ParamName");
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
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
			*on_device = device->getElapsedTime(now);
		}
		if (on_host)
			*on_host = std::chrono::steady_clock::now().time_since_epoch().count();
	});
}
