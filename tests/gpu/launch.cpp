// Where the time of a launch goes, as least and median microseconds: the bare driver, then with an
// event, then the adapter itself. speed.cpp adds the SYCL runtime.
#include <atomic>
#include <functional>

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

// The machine's speed drifts by more than these rows differ, so each round times them all.
static void time_in_turns(const std::vector<std::pair<const char *, std::function<void()>>> &rows)
{
	constexpr int rounds = 101, steps = 200;
	std::vector<std::vector<double>> batches(rows.size());

	for (int round = 0; round < rounds; round++)
		for (size_t row = 0; row < rows.size(); row++) {
			batches[row].push_back(microseconds([&] {
				for (int i = 0; i < steps; i++)
					rows[row].second();
			}));
			MUST(cuCtxSynchronize());
		}
	for (size_t row = 0; row < rows.size(); row++)
		print_timing(rows[row].first, timing(batches[row], steps));
}

int main()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	CUfunction function;
	CUmodule module;
	CUstream stream;
	int zero = 0;
	void *arguments[] = { &zero };
	runtime timed = gpu, unordered = gpu;

	timed.queue = gpu.queue_on(gpu.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
	unordered.queue = gpu.queue_on(gpu.device, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	gpu.launch(kernel); // leaves the device's context current
	MUST(cuModuleLoadData(&module, idle_ptx));
	MUST(cuModuleGetFunction(&function, module, "idle"));
	MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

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
	auto with_event = [&](runtime &on, bool wait) {
		ur_event_handle_t event;

		on.launch(kernel, &event);
		if (wait)
			MUST(urEventWait(1, &event));
		MUST(urEventRelease(event));
	};
	auto with_barrier = [&] {
		ur_event_handle_t event;

		with_event(unordered, false);
		MUST(urEnqueueEventsWaitWithBarrier(unordered.queue, 0, nullptr, &event));
		MUST(urEventRelease(event));
	};

	time_in_turns({ { "driver-launch", bare },
			{ "adapter-launch", [&] { gpu.launch(kernel); } },
			{ "driver-event-launch", [&] { bare_with_event(false); } },
			{ "adapter-event-launch", [&] { with_event(gpu, false); } },
			{ "driver-event-launch-and-wait", [&] { bare_with_event(true); } },
			{ "adapter-event-launch-and-wait", [&] { with_event(gpu, true); } },
			{ "adapter-profiled-launch", [&] { with_event(timed, false); } },
			{ "adapter-launch-and-barrier", with_barrier } });
	print_timing("adapter-8-threads", time_threads(gpu, false));
	print_timing("adapter-event-8-threads", time_threads(gpu, true));
}
