#pragma once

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
	void transferStreamWaitForBarrierIfNeeded(CUstream stream, size_t index);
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
