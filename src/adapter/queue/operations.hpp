// Puts our queues and events into the adapter's tables. This comes before all other mends, which
// therefore see our handles, as the program does.
#pragma once

#include <chrono>

#include "adapter/queue/source_calls.hpp"

namespace urpack::queue
{

// A null device stands for the context's only one.
template <class Start>
ur_result_t create(ur_context_handle_t context, ur_device_handle_t device, ur_queue_flags_t flags,
		   ur_queue_handle_t *made, Start start)
{
	auto *get_info = unmended.Context.pfnGetInfo;
	std::vector<ur_device_handle_t> devices(
		info<uint32_t>(get_info, context, UR_CONTEXT_INFO_NUM_DEVICES));

	check(get_info(context, UR_CONTEXT_INFO_DEVICES, devices.size() * sizeof(device),
		       devices.data(), nullptr));
	if (!device && devices.size() == 1)
		device = devices.front();
	if (std::find(devices.begin(), devices.end(), device) == devices.end())
		return UR_RESULT_ERROR_INVALID_DEVICE;

	auto queue = std::make_unique<command_queue>(context, device, flags, devices.size() > 1);

	queue->on.enter();
	start(*queue);
	check(unmended.Context.pfnRetain(context));
	*made = queue.release()->as_handle();
	return UR_RESULT_SUCCESS;
}

inline ur_result_t create_queue(ur_context_handle_t context, ur_device_handle_t device,
				const ur_queue_properties_t *properties, ur_queue_handle_t *made)
{
	bool has_flags = properties && properties->stype == UR_STRUCTURE_TYPE_QUEUE_PROPERTIES;
	ur_queue_flags_t flags = has_flags ? properties->flags : 0;

	return create(context, device, flags, made, [&](command_queue &queue) {
		if (queue.streams.is_in_order())
			queue.streams.any();
		// The clock's first reading waits, so it is not left to a submission.
		if (flags & UR_QUEUE_FLAG_PROFILING_ENABLE)
			queue.clock.now(gpu_clock::ESTIMATE);
	});
}

inline ur_result_t create_queue_on(ur_native_handle_t native, ur_context_handle_t context,
				   ur_device_handle_t device,
				   const ur_queue_native_properties_t *properties,
				   ur_queue_handle_t *made)
{
	bool owned = native && properties && properties->isNativeHandleOwned;

	return create(context, device, 0, made, [&](command_queue &queue) {
		queue.streams.adopt(driver::stream(native), owned, FOR_LENDING).is_lent = true;
	});
}

inline ur_result_t describe_queue(ur_queue_handle_t given, ur_queue_info_t what, size_t room,
				  void *to, size_t *needed)
{
	command_queue &queue = command_queue::of(given);

	if (!to && !needed)
		return UR_RESULT_ERROR_INVALID_NULL_POINTER;
	switch (what) {
	case UR_QUEUE_INFO_CONTEXT:
		return answer(queue.context, room, to, needed);
	case UR_QUEUE_INFO_DEVICE:
		return answer(queue.device, room, to, needed);
	case UR_QUEUE_INFO_REFERENCE_COUNT:
		return answer(queue.references.load(), room, to, needed);
	case UR_QUEUE_INFO_FLAGS:
		return answer(queue.flags, room, to, needed);
	case UR_QUEUE_INFO_EMPTY:
		queue.on.enter();
		return answer(queue.streams.are_empty(), room, to, needed);
	case UR_QUEUE_INFO_DEVICE_DEFAULT:
	case UR_QUEUE_INFO_SIZE:
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	default:
		return UR_RESULT_ERROR_INVALID_ENUMERATION;
	}
}

inline ur_result_t describe_event(ur_event_handle_t given, ur_event_info_t what, size_t room,
				  void *to, size_t *needed)
{
	command_event &event = command_event::of(given);

	if (!to && !needed)
		return UR_RESULT_ERROR_INVALID_NULL_POINTER;
	switch (what) {
	case UR_EVENT_INFO_COMMAND_QUEUE:
		// The source has the words for an event that has no queue.
		if (!event.queue)
			return unmended.Event.pfnGetInfo(event.source_event, what, room, to,
							 needed);
		return answer(event.queue->as_handle(), room, to, needed);
	case UR_EVENT_INFO_CONTEXT:
		return answer(event.context, room, to, needed);
	case UR_EVENT_INFO_COMMAND_TYPE:
		return answer(event.type, room, to, needed);
	case UR_EVENT_INFO_REFERENCE_COUNT:
		return answer(event.references.load(), room, to, needed);
	case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
		return answer(event.is_done() ? UR_EVENT_STATUS_COMPLETE : UR_EVENT_STATUS_RUNNING,
			      room, to, needed);
	default:
		return UR_RESULT_ERROR_INVALID_ENUMERATION;
	}
}

inline ur_result_t tell_time(ur_event_handle_t given, ur_profiling_info_t what, size_t room,
			     void *to, size_t *needed)
{
	command_event &event = command_event::of(given);

	if (!event.start)
		return UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
	switch (what) {
	case UR_PROFILING_INFO_COMMAND_QUEUED:
	case UR_PROFILING_INFO_COMMAND_SUBMIT:
		return answer(event.submit_time, room, to, needed);
	case UR_PROFILING_INFO_COMMAND_START:
		return answer(event.started(), room, to, needed);
	case UR_PROFILING_INFO_COMMAND_END:
		return answer(event.ended(), room, to, needed);
	case UR_PROFILING_INFO_COMMAND_COMPLETE:
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	default:
		return UR_RESULT_ERROR_INVALID_ENUMERATION;
	}
}

// A caller that asks for both clocks is relating them, and gets a true reading.
inline ur_result_t read_clocks(ur_device_handle_t device, uint64_t *on_device, uint64_t *on_host)
{
	using namespace std::chrono;

	if (on_device)
		*on_device =
			gpu_clock::of(device).now(on_host ? gpu_clock::EXACT : gpu_clock::RECENT);
	if (on_host)
		*on_host = steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
	return UR_RESULT_SUCCESS;
}

// During a native command, its stream is the queue's native handle for this thread.
struct native_command {
	static inline thread_local const native_command *current;

	const command_queue &queue;
	stream &on;
	const native_command *outer = std::exchange(current, this);

	~native_command()
	{
		current = outer;
	}
};

inline ur_result_t lend_stream(ur_queue_handle_t given, ur_queue_native_desc_t *,
			       ur_native_handle_t *native)
{
	command_queue &queue = command_queue::of(given);
	const native_command *running = native_command::current;

	queue.on.enter();
	// A library may keep an in-order queue's one stream beyond the command.
	if (running && &running->queue == &queue && !queue.streams.is_in_order())
		*native = ur_native_handle_t(running->on.native);
	else
		*native = ur_native_handle_t(queue.streams.lend().native);
	return UR_RESULT_SUCCESS;
}

inline ur_result_t run_natively(ur_queue_handle_t given,
				ur_exp_enqueue_native_command_function_t function, void *data,
				uint32_t buffer_count, const ur_mem_handle_t *buffers,
				const ur_exp_enqueue_native_command_properties_t *properties,
				uint32_t length, const ur_event_handle_t *list,
				ur_event_handle_t *event)
try {
	command_queue &queue = command_queue::of(given);
	auto nothing = [](ur_queue_handle_t, void *) {};

	submit(queue, { UR_COMMAND_ENQUEUE_NATIVE_EXP, FOR_KERNELS, { length, list }, event },
	       [&](stream &on) {
		       native_command running{ queue, on };

		       // The source brings the buffers to this GPU.
		       if (buffer_count)
			       check(unmended.EnqueueExp.pfnNativeCommandExp(
				       on.source_queue, nothing, nullptr, buffer_count, buffers,
				       properties, 0, nullptr, nullptr));
		       function(given, data);
		       queue.on.enter();
	       });
	return UR_RESULT_SUCCESS;
} catch (ur_result_t error) {
	return error;
} catch (driver::result error) { // the program's function may throw anything
	CHECK_DRIVER(error);
	return UR_RESULT_ERROR_UNKNOWN;
} catch (...) {
	return UR_RESULT_ERROR_UNKNOWN;
}

inline ur_result_t enqueue_barrier(ur_queue_handle_t queue, ur_command_t type, wait_list list,
				   ur_event_handle_t *event)
{
	submit_barrier(command_queue::of(queue), { type, FOR_KERNELS, list, event });
	return UR_RESULT_SUCCESS;
}

// A command that is not named here counts as a kernel.
inline command_kinds known_commands()
{
#define COPY(slot, type)                                                                           \
	{                                                                                          \
		&mended.slot,                                                                      \
		{                                                                                  \
			UR_COMMAND_##type, FOR_COPIES                                              \
		}                                                                                  \
	}
#define OTHER(slot, type)                                                                          \
	{                                                                                          \
		&mended.slot,                                                                      \
		{                                                                                  \
			UR_COMMAND_##type, FOR_KERNELS                                             \
		}                                                                                  \
	}
	return {
		COPY(Enqueue.pfnMemBufferRead, MEM_BUFFER_READ),
		COPY(Enqueue.pfnMemBufferWrite, MEM_BUFFER_WRITE),
		COPY(Enqueue.pfnMemBufferReadRect, MEM_BUFFER_READ_RECT),
		COPY(Enqueue.pfnMemBufferWriteRect, MEM_BUFFER_WRITE_RECT),
		COPY(Enqueue.pfnMemBufferCopy, MEM_BUFFER_COPY),
		COPY(Enqueue.pfnMemBufferCopyRect, MEM_BUFFER_COPY_RECT),
		COPY(Enqueue.pfnMemBufferMap, MEM_BUFFER_MAP),
		COPY(Enqueue.pfnMemUnmap, MEM_UNMAP),
		COPY(Enqueue.pfnMemImageRead, MEM_IMAGE_READ),
		COPY(Enqueue.pfnMemImageWrite, MEM_IMAGE_WRITE),
		COPY(Enqueue.pfnMemImageCopy, MEM_IMAGE_COPY),
		COPY(Enqueue.pfnUSMMemcpy, USM_MEMCPY),
		COPY(Enqueue.pfnUSMMemcpy2D, USM_MEMCPY_2D),
		COPY(Enqueue.pfnUSMPrefetch, USM_PREFETCH),
		COPY(Enqueue.pfnUSMAdvise, USM_ADVISE),
		COPY(Enqueue.pfnDeviceGlobalVariableWrite, DEVICE_GLOBAL_VARIABLE_WRITE),
		COPY(Enqueue.pfnDeviceGlobalVariableRead, DEVICE_GLOBAL_VARIABLE_READ),
		COPY(BindlessImagesExp.pfnImageCopyExp, MEM_IMAGE_COPY),
		OTHER(Enqueue.pfnMemBufferFill, MEM_BUFFER_FILL),
		OTHER(Enqueue.pfnUSMFill, USM_FILL),
		OTHER(EnqueueExp.pfnCommandBufferExp, ENQUEUE_COMMAND_BUFFER_EXP),
		OTHER(EnqueueExp.pfnUSMDeviceAllocExp, ENQUEUE_USM_DEVICE_ALLOC_EXP),
		OTHER(EnqueueExp.pfnUSMFreeExp, ENQUEUE_USM_FREE_EXP),
		OTHER(BindlessImagesExp.pfnWaitExternalSemaphoreExp, EXTERNAL_SEMAPHORE_WAIT_EXP),
		OTHER(BindlessImagesExp.pfnSignalExternalSemaphoreExp,
		      EXTERNAL_SEMAPHORE_SIGNAL_EXP),
	};
#undef COPY
#undef OTHER
}

// For a slot in which the source has no part.
#define REPLACE(slot, ...) WRAP(slot, [](auto, auto... given) { return (__VA_ARGS__)(given...); })

inline ur_result_t retain_queue(ur_queue_handle_t queue)
{
	command_queue::of(queue).references++;
	return UR_RESULT_SUCCESS;
}

inline void replace_queue_slots()
{
	REPLACE(Queue.pfnCreate, create_queue);
	REPLACE(Queue.pfnCreateWithNativeHandle, create_queue_on);
	REPLACE(Queue.pfnGetInfo, describe_queue);
	REPLACE(Queue.pfnGetNativeHandle, lend_stream);
	REPLACE(Queue.pfnRetain, retain_queue);
	WRAP(Queue.pfnRelease, [](auto, ur_queue_handle_t queue) {
		command_queue::of(queue).release();
		return UR_RESULT_SUCCESS;
	});
	WRAP(Queue.pfnFlush, [](auto, ur_queue_handle_t) { return UR_RESULT_SUCCESS; });
	WRAP(Queue.pfnFinish, [](auto, ur_queue_handle_t queue) {
		command_queue::of(queue).on.enter();
		command_queue::of(queue).streams.finish_all();
		return UR_RESULT_SUCCESS;
	});
}

inline void replace_event_slots()
{
	REPLACE(Event.pfnGetInfo, describe_event);
	REPLACE(Event.pfnGetProfilingInfo, tell_time);
	REPLACE(Device.pfnGetGlobalTimestamps, read_clocks);
	WRAP(Event.pfnRetain, [](auto, ur_event_handle_t event) {
		command_event::of(event).references++;
		return UR_RESULT_SUCCESS;
	});
	WRAP(Event.pfnRelease, [](auto, ur_event_handle_t event) {
		if (--command_event::of(event).references == 0)
			delete &command_event::of(event);
		return UR_RESULT_SUCCESS;
	});
	WRAP(Event.pfnGetNativeHandle, [](auto, ur_event_handle_t event, auto *native) {
		*native = ur_native_handle_t(command_event::of(event).lend());
		return UR_RESULT_SUCCESS;
	});
	WRAP(Event.pfnWait, [](auto, uint32_t length, const ur_event_handle_t *list) {
		wait_list events(length, list);

		for (size_t i = 0; i < events.size(); i++)
			events[i].wait();
		return events.empty() ? UR_RESULT_ERROR_INVALID_VALUE : UR_RESULT_SUCCESS;
	});
}

inline void replace_commands_of_no_source()
{
	constexpr ur_command_t barrier = UR_COMMAND_EVENTS_WAIT_WITH_BARRIER;

	REPLACE(EnqueueExp.pfnNativeCommandExp, run_natively);
	// Only its event need wait. It holds up later commands too, as the source's does.
	WRAP(Enqueue.pfnEventsWait, [](auto, auto queue, auto length, auto list, auto event) {
		return enqueue_barrier(queue, UR_COMMAND_EVENTS_WAIT, { length, list }, event);
	});
	WRAP(Enqueue.pfnEventsWaitWithBarrier,
	     [](auto, auto queue, auto length, auto list, auto event) {
		     return enqueue_barrier(queue, barrier, { length, list }, event);
	     });
	WRAP(Enqueue.pfnEventsWaitWithBarrierExt,
	     [](auto, auto queue, auto, auto length, auto list, auto event) {
		     return enqueue_barrier(queue, barrier, { length, list }, event);
	     });
	WRAP(EnqueueExp.pfnTimestampRecordingExp,
	     [](auto, auto queue, bool blocks, auto length, auto list, auto event) {
		     constexpr ur_command_t type = UR_COMMAND_TIMESTAMP_RECORDING_EXP;

		     submit(command_queue::of(queue),
			    { type, FOR_KERNELS, { length, list }, event, blocks }, nullptr);
		     return UR_RESULT_SUCCESS;
	     });
}

inline void install()
{
	command_kinds kinds = known_commands();

#define WRAP_TABLE(table) wrap_table(mended.table, kinds);
	URPACK_TABLES(WRAP_TABLE)
#undef WRAP_TABLE
	replace_queue_slots();
	replace_event_slots();
	replace_commands_of_no_source();
}

#undef REPLACE

} // namespace urpack::queue
