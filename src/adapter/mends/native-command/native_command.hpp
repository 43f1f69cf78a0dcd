// A native command waits for its dependencies. The source uses them only to choose a stream.
#pragma once

#include "adapter/shared/mend.hpp"

namespace urpack::native_command
{

struct command {
	ur_exp_enqueue_native_command_function_t function;
	void *data;
	uint32_t dependency_count;
	const ur_event_handle_t *dependencies;
};

// The source calls this, and meanwhile gives the command's stream as the queue's native handle.
inline void wait_and_run(ur_queue_handle_t queue, void *data)
{
	const command &given = *static_cast<command *>(data);
	ur_native_handle_t stream = 0, event = 0;

	check(mended.Queue.pfnGetNativeHandle(queue, nullptr, &stream));
	for (uint32_t i = 0; i < given.dependency_count; i++) {
		check(mended.Event.pfnGetNativeHandle(given.dependencies[i], &event));
		if (DRIVER(StreamWaitEvent)(driver::stream(stream), driver::event(event), 0) !=
		    driver::success)
			throw UR_RESULT_ERROR_INVALID_EVENT;
	}
	given.function(queue, given.data);
}

// Before it calls the function, the source records the start time and moves buffers between GPUs.
inline bool has_earlier_steps(ur_queue_handle_t queue, uint32_t buffer_count)
{
	auto *queue_info = mended.Queue.pfnGetInfo;

	if (info<ur_queue_flags_t>(queue_info, queue, UR_QUEUE_INFO_FLAGS) &
	    UR_QUEUE_FLAG_PROFILING_ENABLE)
		return true;
	if (!buffer_count)
		return false;

	auto context = info<ur_context_handle_t>(queue_info, queue, UR_QUEUE_INFO_CONTEXT);

	return info<uint32_t>(mended.Context.pfnGetInfo, context, UR_CONTEXT_INFO_NUM_DEVICES) > 1;
}

inline void install()
{
	WRAP(EnqueueExp.pfnNativeCommandExp,
	     [](auto original, ur_queue_handle_t queue, auto function, void *data,
		uint32_t buffer_count, auto *buffers, auto *properties, uint32_t count,
		const ur_event_handle_t *dependencies, ur_event_handle_t *event) {
		     command given = { function, data, count, dependencies };

		     // A barrier holds up those steps too, but also the queue's later commands.
		     if (count && has_earlier_steps(queue, buffer_count))
			     check(mended.Enqueue.pfnEventsWaitWithBarrier(queue, count,
									   dependencies, nullptr));
		     return original(queue, count ? wait_and_run : function, count ? &given : data,
				     buffer_count, buffers, properties, count, dependencies, event);
	     });
}

} // namespace urpack::native_command
