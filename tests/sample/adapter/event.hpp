#pragma once

#include <memory>

#include "queue.hpp"

struct ur_event_handle_t_ : handle {
	ur_command_t type;
	ur_queue_handle_t queue;
	CUevent start = nullptr, end = nullptr;
	CUevent EvQueued;

	ur_event_handle_t_(ur_command_t type, ur_queue_handle_t queue, CUstream stream);
	~ur_event_handle_t_();
	uint64_t submitted() const;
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
