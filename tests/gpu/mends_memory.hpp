// The part of mends_launches.cpp that is about memory and native handles.
#pragma once

static void *allocate(runtime &gpu, size_t size)
{
	void *memory;

	MUST(urUSMDeviceAlloc(gpu.context, gpu.device, nullptr, nullptr, size, &memory));
	return memory;
}

static bool check_aligned_alloc()
{
	runtime gpu;
	bool right = true;

	for (uint32_t alignment : { 256, 1024, 4096, 1 << 16, 4 << 20 }) {
		for (size_t size : { 1, 1300, 4096, 3 << 20 }) {
			ur_usm_desc_t how = { UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, alignment };
			void *all[3];

			if (urUSMHostAlloc(gpu.context, &how, nullptr, size, &all[0]) ||
			    urUSMDeviceAlloc(gpu.context, gpu.device, &how, nullptr, size,
					     &all[1]) ||
			    urUSMSharedAlloc(gpu.context, gpu.device, &how, nullptr, size, &all[2]))
				return false;
			for (void *memory : all) {
				right &= uintptr_t(memory) % alignment == 0;
				MUST(urEnqueueUSMFill(gpu.queue, memory, 1, "x", size, 0, nullptr,
						      nullptr));
				MUST(urQueueFinish(gpu.queue));
				MUST(urUSMFree(gpu.context, memory));
			}
		}
	}
	return right;
}

static CUcontext native_context(runtime &gpu)
{
	ur_native_handle_t context;

	MUST(urContextGetNativeHandle(gpu.context, &context));
	return CUcontext(context);
}

static bool check_native_handles()
{
	static CUcontext in_command;
	runtime gpu;
	ur_native_handle_t stream;
	CUcontext last;
	auto gpu_of = [&](ur_native_handle_t native) {
		ur_queue_handle_t made;
		ur_device_handle_t device = nullptr;

		cuCtxSetCurrent(nullptr);
		if (!urQueueCreateWithNativeHandle(native, gpu.context, nullptr, nullptr, &made))
			MUST(urQueueGetInfo(made, UR_QUEUE_INFO_DEVICE, sizeof(device), &device,
					    nullptr));
		return device;
	};

	need_gpus(gpu, 2);
	MUST(cuDevicePrimaryCtxRetain(&last, int(gpu.devices.size()) - 1));
	MUST(urQueueGetNativeHandle(gpu.queue, nullptr, &stream));

	bool right = report("  the context in use", native_context(gpu) == last);

	right &= report("  the default stream", gpu_of(0) == gpu.device);
	right &= report("  one GPU starts", started_gpus().size() == 1);
	gpu.queue_on(gpu.devices[0]);
	right &= report("  a stream", gpu_of(stream) == gpu.device);

	auto ask = [](ur_queue_handle_t, void *gpu) {
		in_command = native_context(*static_cast<runtime *>(gpu));
	};

	MUST(urEnqueueNativeCommandExp(gpu.queue, ask, &gpu, 0, nullptr, nullptr, 0, nullptr,
				       nullptr));
	return report("  a host task's context", in_command == last) && right;
}

constexpr size_t fill_size = 3 << 20;

static ur_result_t fill_with_three_bytes(runtime &gpu, void *memory)
{
	return urEnqueueUSMFill(gpu.queue, memory, 3, "abc", fill_size, 0, nullptr, nullptr);
}

// Loading a module waits for all the work of its GPU.
static bool fills_by_a_loaded_kernel(runtime &gpu, void *memory)
{
	long loads = count_on_mock(MOCK_MODULE_LOADS);

	launches = 0;
	MUST(fill_with_three_bytes(gpu, memory));
	return launches == 1 && count_on_mock(MOCK_MODULE_LOADS) == loads;
}

static bool check_first_fill()
{
	runtime gpu;

	return fills_by_a_loaded_kernel(gpu, allocate(gpu, fill_size));
}

// The program's own kernels may be running on a GPU that it has started through CUDA.
static bool check_fill_after_cuda()
{
	CUcontext context;
	int gpus;

	MUST(cuInit(0));
	MUST(cuDeviceGetCount(&gpus));
	MUST(cuDevicePrimaryCtxRetain(&context, gpus - 1));

	runtime gpu;
	void *memory = allocate(gpu, fill_size);

	MUST(fill_with_three_bytes(gpu, memory));

	bool right = report("  before any kernel", !count_on_mock(MOCK_MODULE_LOADS));

	gpu.idle_kernel();
	return report("  after one", fills_by_a_loaded_kernel(gpu, memory)) && right;
}

// A kernel that wrote to another GPU's memory would ruin its context.
static bool check_foreign_fill()
{
	runtime gpu;
	void *foreign;

	need_gpus(gpu, 2);
	count_on_mock(MOCK_MODULES);
	MUST(urUSMDeviceAlloc(gpu.context, gpu.devices[0], nullptr, nullptr, fill_size, &foreign));
	gpu.idle_kernel();
	launches = 0;
	MUST(fill_with_three_bytes(gpu, allocate(gpu, fill_size)));
	fill_with_three_bytes(gpu, foreign);
	return launches == 1;
}

static bool check_prepared_memory()
{
	constexpr size_t size = 1 << 20;
	runtime gpu;
	std::vector<char> from(size, 5), to(size);
	void *device = allocate(gpu, size);
	ur_usm_type_t type;
	graph there(gpu), back(gpu);

	if (urUSMImportExp(gpu.context, from.data(), size / 2) ||
	    urUSMImportExp(gpu.context, to.data(), size / 4))
		return false;
	MUST(urUSMGetMemAllocInfo(gpu.context, &from[9], UR_USM_ALLOC_INFO_TYPE, sizeof(type),
				  &type, nullptr));
	MUST(there.append_copy(device, from.data(), size));
	MUST(back.append_copy(to.data(), device, size));
	for (graph *each : { &there, &back }) {
		MUST(urCommandBufferFinalizeExp(each->commands));
		each->run();
	}

	bool right = report("  is no USM", type == UR_USM_TYPE_UNKNOWN);

	return report("  a graph's copy out of it", to == from) && right;
}
