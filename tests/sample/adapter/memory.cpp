// USM and buffers.
#include "memory.hpp"

// Fault: the callers ignore any alignment.
static void *allocate(umf_memory_pool_handle_t pool, size_t size)
{
	void *memory = pool ? umfPoolMalloc(pool, size) : nullptr;

	if (!memory)
		throw UR_RESULT_ERROR_OUT_OF_RESOURCES;
	return memory;
}

ur_result_t urUSMDeviceAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t *,
			     ur_usm_pool_handle_t, size_t size, void **memory)
{
	return attempt([&] { *memory = allocate(device->MemoryPoolDevice, size); });
}

ur_result_t urUSMSharedAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t *,
			     ur_usm_pool_handle_t, size_t size, void **memory)
{
	return attempt([&] { *memory = allocate(device->MemoryPoolShared, size); });
}

ur_result_t urUSMHostAlloc(ur_context_handle_t context, const ur_usm_desc_t *, ur_usm_pool_handle_t,
			   size_t size, void **memory)
{
	return attempt([&] { *memory = allocate(context->MemoryPoolHost, size); });
}

ur_result_t urUSMFree(ur_context_handle_t, void *memory)
{
	return umfFree(memory) ? UR_RESULT_ERROR_INVALID_VALUE : UR_RESULT_SUCCESS;
}

// Fault: it does not wait.
ur_result_t urUSMContextMemcpyExp(ur_context_handle_t, void *to, const void *from, size_t size)
{
	return attempt([&] { must(cuMemcpy(CUdeviceptr(to), CUdeviceptr(from), size)); });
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

CUdeviceptr BufferMem::getPtrWithOffset(ur_device_handle_t hDevice, size_t offset)
{
	BufferMem &Buffer = *this;
	size_t DeviceIdx = whole->Context->getDeviceIndex(hDevice);

	activate(hDevice);

	CUdeviceptr &DevPtr = Buffer.Ptrs[DeviceIdx];

	if (!DevPtr)
		DevPtr = CUdeviceptr(allocate(hDevice->MemoryPoolDevice, size));
	return DevPtr + offset;
}

ur_result_t enqueueMigrateMemoryToDeviceIfNeeded(ur_mem_handle_t buffer, ur_device_handle_t device,
						 CUstream stream)
{
	auto is_here =
		buffer->HaveMigratedToDeviceSinceLastWrite[buffer->Context->getDeviceIndex(device)];

	if (is_here || !buffer->LastQueueWritingToMemObj)
		return UR_RESULT_SUCCESS;
	is_here = true;
	return attempt([&] {
		CUdeviceptr newest = buffer->on(buffer->LastQueueWritingToMemObj->device);

		must(cuMemcpyDtoDAsync(buffer->on(device), newest, buffer->content().size, stream));
	});
}

ur_result_t urMemBufferCreate(ur_context_handle_t context, ur_mem_flags_t flags, size_t size,
			      const ur_buffer_properties_t *properties, ur_mem_handle_t *buffer)
{
	return attempt([&] {
		bool is_pinned = flags & UR_MEM_FLAG_ALLOC_HOST_POINTER;
		void *pinned = is_pinned ? allocate(context->MemoryPoolHost, size) : nullptr;

		*buffer = new ur_mem_handle_t_(context, size, static_cast<char *>(pinned));
		if (!properties || !properties->pHost)
			return;
		for (ur_device_handle_t device : context->devices) {
			must(cuMemcpyHtoD((*buffer)->on(device), properties->pHost, size));
			must(cuStreamSynchronize(nullptr));
		}
	});
}

// Fault: it allocates the parent on every GPU.
ur_result_t urMemBufferPartition(ur_mem_handle_t hBuffer, ur_mem_flags_t, ur_buffer_create_type_t,
				 const ur_buffer_region_t *region, ur_mem_handle_t *part)
{
	return attempt([&] {
		for (auto Device : hBuffer->Context->getDevices())
			hBuffer->on(Device);
		*part = new ur_mem_handle_t_(hBuffer, region->origin);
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

ur_result_t urMemGetNativeHandle(ur_mem_handle_t buffer, ur_device_handle_t device,
				 ur_native_handle_t *native)
{
	return attempt([&] { *native = buffer->on(device); });
}
