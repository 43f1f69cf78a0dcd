#pragma once

#include <mutex>

#include "context.hpp"

// Out of order, it hands its streams out in turn.
struct ur_queue_handle_t_ : handle {
	using native_type = CUstream;

	ur_context_handle_t context;
	ur_device_handle_t device;
	ur_queue_flags_t flags;
	bool profiles, owns_streams = true;
	std::recursive_mutex lock;
	std::vector<CUstream> streams;
	std::vector<bool> behind_barrier;
	size_t made_streams = 0;
	// Fault: a turn counts once its stream is handed out, and as waited for once a wait begins.
	std::atomic<uint32_t> turns{ 0 }, waited_turns{ 0 };
	CUevent BarrierEvent = nullptr, BarrierTmpEvent = nullptr;

	ur_queue_handle_t_(ur_context_handle_t context, ur_device_handle_t device,
			   ur_queue_flags_t flags);
	~ur_queue_handle_t_();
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
		return owns_streams;
	}

	// Set during a native command.
	static CUstream &getThreadLocalStream()
	{
		static thread_local CUstream stream;

		return stream;
	}

	template <class Visit> void syncStreams(Visit visit)
	{
		std::lock_guard<std::recursive_mutex> hold(lock);

		for (size_t i = 0; i < made_streams; i++)
			visit(streams[i]);
	}
};
