#include "event.hpp"

// Faults: each event is new, and a third serves only for the time of submission.
ur_event_handle_t_::ur_event_handle_t_(ur_command_t type, ur_queue_handle_t queue, CUstream stream)
    : type(type), context(queue->context), queue(queue), stream(stream), turn(queue->turns)
{
	must(cuEventCreate(&end, queue->profiles ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
	if (queue->profiles) {
		for (CUevent *each : { &queued, &start }) {
			must(cuEventCreate(each, CU_EVENT_DEFAULT));
			must(cuEventRecord(*each, stream));
		}
	}
	retain(queue);
}

ur_event_handle_t_::ur_event_handle_t_(ur_context_handle_t context, CUevent native)
    : type(UR_COMMAND_EVENTS_WAIT), context(context), end(native)
{
}

ur_event_handle_t_::~ur_event_handle_t_()
{
	if (!queue)
		return;
	for (CUevent each : { queued, start, end })
		if (each)
			cuEventDestroy(each);
	urQueueRelease(queue);
}

ur_result_t urEventCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
					  const ur_event_native_properties_t *,
					  ur_event_handle_t *event)
{
	*event = new ur_event_handle_t_(context, CUevent(native));
	return UR_RESULT_SUCCESS;
}

ur_result_t urEventRetain(ur_event_handle_t event)
{
	return retain(event);
}

ur_result_t urEventRelease(ur_event_handle_t event)
{
	return release(event);
}

// Fault: it needs the first GPU.
ur_result_t urEventWait(uint32_t count, const ur_event_handle_t *list)
{
	return attempt([&] {
		activate(list[0]->context->devices[0]);
		for (uint32_t i = 0; i < count; i++)
			must(cuEventSynchronize(list[i]->end));
	});
}

ur_result_t urEventGetNativeHandle(ur_event_handle_t event, ur_native_handle_t *native)
{
	*native = reinterpret_cast<ur_native_handle_t>(event->end);
	return UR_RESULT_SUCCESS;
}

ur_result_t urEventGetInfo(ur_event_handle_t event, ur_event_info_t what, INFO_PARAMETERS)
{
	switch (what) {
	case UR_EVENT_INFO_COMMAND_QUEUE:
		return ANSWER(event->queue);
	case UR_EVENT_INFO_CONTEXT:
		return ANSWER(event->context);
	case UR_EVENT_INFO_COMMAND_TYPE:
		return ANSWER(event->type);
	case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
		// Fault: a native event never ends.
		if (!event->queue)
			return ANSWER(UR_EVENT_STATUS_SUBMITTED);
		return ANSWER(cuEventQuery(event->end) == CUDA_SUCCESS ? UR_EVENT_STATUS_COMPLETE
								       : UR_EVENT_STATUS_RUNNING);
	default:
		return ANSWER(event->references.load());
	}
}

ur_result_t urEventGetProfilingInfo(ur_event_handle_t event, ur_profiling_info_t what,
				    INFO_PARAMETERS)
{
	if (!event->start)
		return UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
	return attempt([&] {
		ur_device_handle_t device = event->queue->device;

		if (what == UR_PROFILING_INFO_COMMAND_END)
			ANSWER(device->getElapsedTime(event->end));
		else if (what == UR_PROFILING_INFO_COMMAND_START)
			ANSWER(device->getElapsedTime(event->start));
		else
			ANSWER(device->getElapsedTime(event->queued));
	});
}

ur_result_t urEnqueueTimestampRecordingExp(ur_queue_handle_t queue, bool, WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_TIMESTAMP_RECORDING_EXP, count, list, event,
		      [](CUstream) {});
}
