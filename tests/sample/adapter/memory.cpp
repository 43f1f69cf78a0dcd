// USM and buffers.
#include "memory.hpp"

ur_result_t urUSMDeviceAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t *,
			     ur_usm_pool_handle_t, size_t size, void **memory)
{
	return attempt([&] {
		activate(device);
		must(cuMemAlloc(reinterpret_cast<CUdeviceptr *>(memory), size));
	});
}

ur_result_t urUSMSharedAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t *,
			     ur_usm_pool_handle_t, size_t size, void **memory)
{
	return attempt([&] {
		activate(device);
		must(cuMemAllocManaged(reinterpret_cast<CUdeviceptr *>(memory), size,
				       CU_MEM_ATTACH_GLOBAL));
	});
}

ur_result_t urUSMHostAlloc(ur_context_handle_t context, const ur_usm_desc_t *, ur_usm_pool_handle_t,
			   size_t size, void **memory)
{
	return attempt([&] {
		activate(context->devices[0]);
		must(cuMemHostAlloc(memory, size, 0));
	});
}

// The mock driver frees every kind with this.
ur_result_t urUSMFree(ur_context_handle_t, void *memory)
{
	return attempt([&] { must(cuMemFree(CUdeviceptr(memory))); });
}

ur_result_t urUSMGetMemAllocInfo(ur_context_handle_t, const void *memory, ur_usm_alloc_info_t what,
				 INFO_PARAMETERS)
{
	CUmemorytype type;

	if (what != UR_USM_ALLOC_INFO_TYPE)
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	if (cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(memory)))
		return ANSWER(UR_USM_TYPE_UNKNOWN);
	return ANSWER(type == CU_MEMORYTYPE_HOST ? UR_USM_TYPE_HOST : UR_USM_TYPE_DEVICE);
}

ur_result_t urMemBufferCreate(ur_context_handle_t context, ur_mem_flags_t, size_t size,
			      const ur_buffer_properties_t *properties, ur_mem_handle_t *buffer)
{
	return attempt([&] {
		CUdeviceptr address;

		activate(context->devices[0]);
		must(cuMemAlloc(&address, size));
		if (properties && properties->pHost)
			memcpy(reinterpret_cast<void *>(address), properties->pHost, size);
		*buffer = new ur_mem_handle_t_{ {}, address, size };
	});
}

ur_result_t urMemRetain(ur_mem_handle_t buffer)
{
	return retain(buffer);
}

ur_result_t urMemRelease(ur_mem_handle_t buffer)
{
	return release(buffer);
}

ur_result_t urMemGetNativeHandle(ur_mem_handle_t buffer, ur_device_handle_t,
				 ur_native_handle_t *native)
{
	*native = buffer->address;
	return UR_RESULT_SUCCESS;
}
