#pragma once

#include <memory>

#include "queue.hpp"

struct ur_event_handle_t_ : handle {
	ur_command_t type;
	ur_context_handle_t context;
	ur_queue_handle_t queue = nullptr; // none if it is made from a native event
	CUstream stream = nullptr;
	uint32_t turn = 0;
	CUevent queued = nullptr, start = nullptr, end = nullptr;

	ur_event_handle_t_(ur_command_t type, ur_queue_handle_t queue, CUstream stream);
	ur_event_handle_t_(ur_context_handle_t context, CUevent native);
	~ur_event_handle_t_();

	// Faults: a native event seems to be in the default stream, and a barrier skips an event as
	// soon as a wait for its queue has begun.
	bool seems_implied(ur_command_t by, CUstream in) const
	{
		if (by == UR_COMMAND_EVENTS_WAIT_WITH_BARRIER)
			return queue && turn <= queue->waited_turns;
		return stream == in;
	}
};

// One command: `work` gets a stream that has waited for the list.
template <class Work>
ur_result_t submit(ur_queue_handle_t queue, ur_command_t type, WAIT_PARAMETERS, Work work)
{
	return attempt([&] {
		std::unique_ptr<ur_event_handle_t_> made;

		activate(queue->device);

		CUstream stream = queue->next_stream();

		for (uint32_t i = 0; i < count; i++)
			if (!list[i]->seems_implied(type, stream))
				must(cuStreamWaitEvent(stream, list[i]->end, 0));
		if (event)
			made = std::make_unique<ur_event_handle_t_>(type, queue, stream);
		work(stream);
		if (event) {
			must(cuEventRecord(made->end, stream));
			*event = made.release();
		}
	});
}
