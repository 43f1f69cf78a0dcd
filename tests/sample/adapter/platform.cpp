// The adapter and its platform.
#include <cstdio>
#include <cstdlib>

#include "device.hpp"

struct ur_adapter_handle_t_ : handle {
};

struct ur_platform_handle_t_ : handle {
	std::vector<ur_device_handle_t> devices;

	ur_platform_handle_t_()
	{
		int count;

		if (getenv("UR_LOG_CUDA"))
			fprintf(stderr, "listing at line %d\n", __LINE__);
		must(cuInit(0));
		must(cuDeviceGetCount(&count));
		for (int index = 0; index < count; index++)
			add_device(index);
	}

	// Fault: it starts the GPU.
	void add_device(int index)
	{
		CUdevice number;
		CUcontext context;
		CUevent EvBase = nullptr;

		must(cuDeviceGet(&number, index));
		must(cuDevicePrimaryCtxRetain(&context, number));
		must(cuCtxSetCurrent(context));
		UR_CHECK_ERROR(cuEventCreate(&EvBase, CU_EVENT_DEFAULT));
		UR_CHECK_ERROR(cuEventRecord(EvBase, nullptr));

		auto *made = devices.emplace_back(
			new ur_device_handle_t_(this, number, context, EvBase));

		UR_CHECK_ERROR(umf::CreateProviderPool(made, UMF_MEMORY_TYPE_DEVICE,
						       made->MemoryProviderDevice,
						       made->MemoryPoolDevice));
		UR_CHECK_ERROR(umf::CreateProviderPool(made, UMF_MEMORY_TYPE_SHARED,
						       made->MemoryProviderShared,
						       made->MemoryPoolShared));
	}
};

static ur_adapter_handle_t_ the_adapter;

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

#ifdef SAMPLE_OF_2025_2
#define UR_BACKEND_CUDA UR_PLATFORM_BACKEND_CUDA
#define ADAPTER_PARAMETERS ur_adapter_handle_t *, uint32_t
#else
#define ADAPTER_PARAMETERS ur_adapter_handle_t

ur_result_t urAdapterSetLoggerCallback(ur_adapter_handle_t, ur_logger_callback_t, void *,
				       ur_logger_level_t)
{
	return UR_RESULT_SUCCESS;
}
#endif

ur_result_t urAdapterGetInfo(ur_adapter_handle_t, ur_adapter_info_t, INFO_PARAMETERS)
{
	return ANSWER(UR_BACKEND_CUDA);
}

ur_result_t urPlatformGet(ADAPTER_PARAMETERS, uint32_t room, ur_platform_handle_t *platforms,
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
