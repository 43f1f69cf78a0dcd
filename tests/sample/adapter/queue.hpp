#pragma once

#include <memory>
#include <mutex>

#include "context.hpp"

// Out of order, it hands its streams out in turn.
struct ur_queue_handle_t_ : handle {
	using native_type = CUstream;

	ur_context_handle_t context;
	ur_device_handle_t device;
	bool profiles;
	std::recursive_mutex lock;
	std::vector<CUstream> ComputeStreams;
	std::vector<bool> behind_barrier;
	size_t turn = 0;
	CUevent BarrierEvent = nullptr, BarrierTmpEvent = nullptr;
	CUstream HostSubmitTimeStream = nullptr;

	~ur_queue_handle_t_();
	void computeStreamWaitForBarrierIfNeeded(CUstream stream, size_t index);
	CUstream next_stream();

	ur_context_handle_t getContext() const
	{
		return context;
	}
	ur_device_handle_t getDevice() const
	{
		return device;
	}
	bool backendHasOwnership() const
	{
		return true;
	}

	// Set during a native command.
	static CUstream &getThreadLocalStream()
	{
		static thread_local CUstream stream;

		return stream;
	}

	CUstream getInteropStream()
	{
		return getThreadLocalStream() ? getThreadLocalStream() : next_stream();
	}

	template <class Visit> void syncStreams(Visit visit)
	{
		std::lock_guard<std::recursive_mutex> hold(lock);

		for (CUstream stream : ComputeStreams)
			if (stream)
				visit(stream);
	}
};

struct ur_event_handle_t_ : handle {
	ur_command_t type;
	ur_queue_handle_t queue;
	CUevent start = nullptr, end = nullptr;

	ur_event_handle_t_(ur_command_t type, ur_queue_handle_t queue, CUstream stream);
	~ur_event_handle_t_();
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
