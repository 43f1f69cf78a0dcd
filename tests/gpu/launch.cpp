// Where the time of a launch goes, as least and median microseconds: the bare driver, then with an
// event, then the adapter itself. speed.cpp adds the SYCL runtime.
#include <atomic>

#include "api.hpp"
#include "speed.hpp"

// The work of speed.cpp's 8 threads, but with no libsycl. So each has a kernel of its own, where
// libsycl has one for all, and holds its lock during the launch.
static timing time_threads(const runtime &gpu, bool with_events)
{
	std::vector<runtime> each(8, gpu);
	std::vector<ur_kernel_handle_t> kernels;
	std::atomic<size_t> turn{ 0 };

	for (runtime &own : each)
		kernels.push_back(own.idle_kernel());

	auto from_thread = [&] {
		size_t number = turn++ % each.size();
		runtime &own = each[number];
		ur_event_handle_t event;

		own.queue = own.queue_on(own.device);
		for (int i = 0; i < 500; i++) {
			own.launch(kernels[number], with_events ? &event : nullptr);
			if (with_events)
				MUST(urEventRelease(event));
		}
		MUST(urQueueRelease(own.queue));
	};

	return time_of(
		1, [&] { in_threads(from_thread); }, [] {});
}

int main()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	CUfunction function;
	CUmodule module;
	CUstream stream;
	int zero = 0, groups, size;
	void *arguments[] = { &zero };

	gpu.launch(kernel); // leaves the device's context current
	MUST(cuModuleLoadData(&module, idle_ptx));
	MUST(cuModuleGetFunction(&function, module, "idle"));
	MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

	auto settle = [&] { MUST(cuCtxSynchronize()); };
	auto bare = [&] {
		MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
	};
	auto bare_with_event = [&](bool wait) {
		CUevent event;

		MUST(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
		bare();
		MUST(cuEventRecord(event, stream));
		if (wait)
			MUST(cuEventSynchronize(event));
		MUST(cuEventDestroy(event));
	};
	auto adapter_with_event = [&](bool wait) {
		ur_event_handle_t event;

		gpu.launch(kernel, &event);
		if (wait)
			MUST(urEventWait(1, &event));
		MUST(urEventRelease(event));
	};
	auto adapter_with_barrier = [&] {
		ur_event_handle_t event;

		adapter_with_event(false);
		MUST(urEnqueueEventsWaitWithBarrier(gpu.queue, 0, nullptr, &event));
		MUST(urEventRelease(event));
	};

	print_best("driver-launch", 500, bare, settle);
	print_best("driver-launch-and-wait", 500, [&] {
		bare();
		MUST(cuStreamSynchronize(stream));
	});
	print_best(
		"driver-event-launch", 500, [&] { bare_with_event(false); }, settle);
	print_best("driver-event-launch-and-wait", 500, [&] { bare_with_event(true); });
	print_best("driver-create-and-destroy-event", 500, [&] {
		CUevent event;

		MUST(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
		MUST(cuEventDestroy(event));
	});
	print_best("driver-group-size", 500, [&] {
		MUST(cuOccupancyMaxPotentialBlockSize(&groups, &size, function, nullptr, 0, 1024));
	});
	print_best(
		"adapter-launch", 500, [&] { gpu.launch(kernel); }, settle);
	print_best(
		"adapter-event-launch", 500, [&] { adapter_with_event(false); }, settle);
	print_best("adapter-event-launch-and-wait", 500, [&] { adapter_with_event(true); });
	print_timing("adapter-8-threads", time_threads(gpu, false));
	print_timing("adapter-event-8-threads", time_threads(gpu, true));
	gpu.queue = gpu.queue_on(gpu.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
	print_best(
		"adapter-profiled-launch", 500, [&] { adapter_with_event(false); }, settle);
	gpu.queue = gpu.queue_on(gpu.device, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	print_best("adapter-launch-and-barrier", 500, adapter_with_barrier, settle);
}
