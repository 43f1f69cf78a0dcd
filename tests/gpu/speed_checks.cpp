// `speed_checks NAME` checks the mend of that name, and says WRONG for an adapter built without it.
// It times nothing: it counts the adapter's driver calls, so link it with -rdynamic. It has no
// device code, and tests/mends runs it on the mock driver too.
#include <atomic>
#include <cuda.h>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

#include "api.hpp"

#define TRY(call)                                                                                  \
	if (int status = (call))                                                                   \
	throw std::runtime_error(#call " gave " + std::to_string(status))
#define DRIVER(name, ...) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

using bytes = std::vector<unsigned char>;

static std::atomic<long> live_events, records, host_waits, strided_memsets;
static std::function<void()> before_memset;
static size_t last_group[3];

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	live_events++;
	return DRIVER(cuEventCreate, event, flags);
}

CUresult cuEventDestroy_v2(CUevent event)
{
	live_events--;
	return DRIVER(cuEventDestroy_v2, event);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	records++;
	return DRIVER(cuEventRecord, event, stream);
}

CUresult cuEventSynchronize(CUevent event)
{
	host_waits++;
	return DRIVER(cuEventSynchronize, event);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
	if (before_memset)
		std::exchange(before_memset, nullptr)();
	return DRIVER(cuMemsetD8Async, to, value, size, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
			   size_t height, CUstream stream)
{
	strided_memsets++;
	return DRIVER(cuMemsetD2D8Async, to, pitch, value, width, height, stream);
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
			unsigned x, unsigned y, unsigned z, unsigned shared, CUstream stream,
			void **arguments, void **extra)
{
	last_group[0] = x, last_group[1] = y, last_group[2] = z;
	return DRIVER(cuLaunchKernel, kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream,
		      arguments, extra);
}

// Lets the process grow older. On the mock driver that takes no time.
static void grow_old()
{
	if (auto *age = reinterpret_cast<void (*)(double)>(dlsym(RTLD_DEFAULT, "mock_age")))
		age(3600);
	else
		std::this_thread::sleep_for(std::chrono::milliseconds(4300));
}

// An out-of-order queue on the last GPU, with no SYCL above it.
struct gpu : runtime {
	gpu()
	{
		queue = queue_on(device, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	}

	char *allocate(size_t size)
	{
		void *memory;

		TRY(urUSMDeviceAlloc(context, device, nullptr, nullptr, size, &memory));
		return static_cast<char *>(memory);
	}

	void set(void *to, unsigned char value, size_t size, ur_event_handle_t *event = nullptr)
	{
		TRY(urEnqueueUSMFill(queue, to, 1, &value, size, 0, nullptr, event));
	}

	void barrier()
	{
		TRY(urEnqueueEventsWaitWithBarrier(queue, 0, nullptr, nullptr));
	}

	bytes read(const void *from, size_t size, ur_event_handle_t after = nullptr)
	{
		bytes got(size);

		TRY(urEnqueueUSMMemcpy(queue, true, got.data(), from, size, after ? 1 : 0,
				       after ? &after : nullptr, nullptr));
		return got;
	}
};

#include "speed_checks_fill.hpp"

static bool check_barrier()
{
	constexpr size_t size = 4 << 20;
	gpu on;
	char *memory = on.allocate(size), *last = memory + size - 1;
	bool ordered = true;

	for (int i = 0; i < 200; i++)
		on.set(memory, 0, 1);
	on.barrier();
	records = 0;
	for (int i = 0; i < 200; i++)
		on.set(memory, 0, 1), on.barrier();

	bool right = report("a barrier visits few streams", records <= 200 * 6);

	for (unsigned char value = 1; value < 6; value++) {
		ur_event_handle_t other;

		on.set(memory, value, size);
		on.set(memory, value, 1, &other);
		// A barrier with a list does not cover the first memset, so the next one must.
		TRY(urEnqueueEventsWaitWithBarrier(on.queue, 1, &other, nullptr));
		on.barrier();
		ordered &= on.read(last, 1)[0] == value;
	}
	right &= report("it follows all that came before", ordered);

	// As if another thread had made a barrier just after this one was given its stream.
	before_memset = [&] { std::thread([&] { on.barrier(); }).join(); };
	on.set(memory, 7, size);
	on.barrier();
	right &= report("also a command that a barrier overtook", on.read(last, 1)[0] == 7);

	ur_native_handle_t stream;

	TRY(urQueueGetNativeHandle(on.queue, nullptr, &stream));
	on.barrier(), on.barrier();
	TRY(cuMemsetD8Async(CUdeviceptr(memory), 8, size, CUstream(stream)));
	on.barrier();
	return right & report("also work on a native stream", on.read(last, 1)[0] == 8);
}

static bool check_group_shape()
{
	gpu on;
	ur_kernel_handle_t kernel = on.idle_kernel();

	// 0 if the launch fails, or its groups do not divide the range.
	auto group_for = [&](size_t x, size_t y, size_t z) -> size_t {
		if (on.try_launch(kernel, {}, nullptr, { x, y, z }) || x % last_group[0] ||
		    y % last_group[1] || z % last_group[2])
			return 0;
		return last_group[0] * last_group[1] * last_group[2];
	};
	bool full = true, valid = true;

	for (size_t side : { 254, 257, 382, 383 })
		full &= group_for(side, side, side) && last_group[0] >= 64;
	for (size_t x : { 1, 2, 31, 33, 100, 1021, 1031, 4096 })
		for (size_t y : { 1, 7, 64, 1000 })
			valid &= group_for(x, y, 1) && group_for(x, y, 67) && group_for(x, 3, y);

	bool right = report("the groups of odd cubes lie along the rows", full);

	right &= report("every group divides its range", valid);
	// A grid has at most 65,535 groups along its second side.
	right &= report("a tall range launches",
			group_for(762, 131072, 1) && group_for(1024, 100000, 1));
	return right & report("a small range keeps many groups", group_for(1000, 1, 1) <= 64);
}

static bool check_event_times()
{
	using namespace sycl::info::event_profiling;
	sycl::queue queue(sycl::gpu_selector_v, { sycl::property::queue::in_order(),
						  sycl::property::queue::enable_profiling() });
	char *memory = sycl::malloc_device<char>(1, queue);
	auto native = [](sycl::event event) {
		return CUevent(sycl::get_native<sycl::backend::ext_oneapi_cuda>(event));
	};
	std::vector<sycl::event> events;
	bool ordered = true, exact = true;

	queue.memset(memory, 0, 1).wait();

	long events_before = live_events, waits_before = host_waits;

	for (int i = 0; i < 2000; i++)
		queue.memset(memory, 0, 1);
	queue.wait();

	bool right = report("profiling leaks no events", live_events - events_before < 20);

	right &= report("a submission does not wait", host_waits - waits_before < 500);
	grow_old();
	for (int i = 0; i < 3000; i++)
		events.push_back(queue.memset(memory, 0, 1));
	queue.wait();
	for (size_t i = 1; i < events.size(); i++) {
		uint64_t previous = events[i - 1].get_profiling_info<command_end>();
		uint64_t start = events[i].get_profiling_info<command_start>();
		uint64_t end = events[i].get_profiling_info<command_end>();
		float milliseconds;

		TRY(cuEventElapsedTime(&milliseconds, native(events[i - 1]), native(events[i])));
		exact &= std::abs(double(end - previous) - milliseconds * 1e6) < 100;
		ordered &= events[i].get_profiling_info<command_submit>() <= start;
		ordered &= previous <= start && start <= end;
	}
	right &= report("submit, start and end are in order", ordered);
	return right & report("times are within 100 ns in an old process", exact);
}

static bool check_submit_time()
{
	gpu on;
	char *memory = on.allocate(1);
	int fewer = 0;
	bool ordered = true;

	on.queue = on.queue_on(on.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
	for (int i = 0; i < 100; i++) {
		ur_event_handle_t event;
		uint64_t times[4];

		TRY(urDeviceGetGlobalTimestamps(on.device, &times[0], nullptr));
		records = 0;
		on.set(memory, 0, 1, &event);
		fewer += records == 2;

		uint64_t *next = times + 1;

		for (auto what : { UR_PROFILING_INFO_COMMAND_SUBMIT,
				   UR_PROFILING_INFO_COMMAND_START, UR_PROFILING_INFO_COMMAND_END })
			TRY(urEventGetProfilingInfo(event, what, sizeof(*next), next++, nullptr));
		ordered &= std::is_sorted(times, times + 4);
		TRY(urEventRelease(event));
	}

	bool right = report("a profiled command records two events", fewer > 50);

	return right & report("its times are in order", ordered);
}

static std::map<std::string, bool (*)()> checks = {
	{ "fill", check_fill },
	{ "capture", check_capture },
	{ "barrier", check_barrier },
	{ "group-shape", check_group_shape },
	{ "event-times", check_event_times },
	{ "submit-time", check_submit_time },
};

int main(int count, char **words)
{
	if (count != 2 || !checks.count(words[1])) {
		std::fputs("usage: speed_checks MEND\n", stderr);
		return 2;
	}
	try {
		return checks.at(words[1])() ? 0 : 1;
	} catch (const std::exception &error) {
		return !report(error.what(), false);
	}
}
