// tests/gpu/speed_checks.cpp, with what the mock driver lacks for it.
#include "../gpu/speed_checks.cpp"

#include "mock.h"

// As the real driver does, this refuses PTX when told to. Only the fill kernel stands for PTX here.
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	if (getenv("CUDA_DISABLE_PTX_JIT") && strstr((const char *)image, "urpack_fill"))
		return CUDA_ERROR_JIT_COMPILATION_DISABLED;
	return DRIVER(cuModuleLoadData, module, image);
}

// Two hours of commands, whose times are read only afterwards: the last first, then all in order.
static bool check_long_run()
{
	auto end_of = [](ur_event_handle_t event) {
		uint64_t time;

		TRY(urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, sizeof(time),
					    &time, nullptr));
		return time;
	};
	gpu on;
	char *memory = on.allocate(1);
	std::vector<ur_event_handle_t> events(24000);
	std::vector<ur_native_handle_t> native(events.size());
	double worst = 0;

	on.queue = on.queue_on(on.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
	for (size_t i = 0; i < events.size(); i++) {
		on.set(memory, 0, 1, &events[i]);
		TRY(urQueueFinish(on.queue));
		TRY(urEventGetNativeHandle(events[i], &native[i]));
		mock_age(0.3);
	}
	end_of(events.back());
	for (size_t i = 1, before = end_of(events[0]); i < events.size(); i++) {
		float milliseconds;
		size_t now = end_of(events[i]);

		TRY(cuEventElapsedTime(&milliseconds, CUevent(native[i - 1]), CUevent(native[i])));
		worst = std::max(worst, std::abs(double(now - before) - milliseconds * 1e6));
		before = now;
	}
	for (ur_event_handle_t event : events)
		TRY(urEventRelease(event));
	TRY(urQueueRelease(on.queue));

	bool right = report("no step is off by 300 ns", worst < 300);

	return right & report("few events are kept", mock_count(MOCK_EVENTS) < 1100);
}

static const bool added = checks.emplace("long-run", check_long_run).second;
