#include "queue.hpp"

void checkErrorUR(CUresult result, const char *, int, const char *)
{
	must(result);
}

ur_queue_handle_t_::ur_queue_handle_t_(ur_context_handle_t context, ur_device_handle_t device,
				       ur_queue_flags_t flags)
    : context(context), device(device), flags(flags),
      profiles(flags & UR_QUEUE_FLAG_PROFILING_ENABLE),
      streams(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ? 128 : 1),
      behind_barrier(streams.size())
{
	retain(context);
}

ur_queue_handle_t_::~ur_queue_handle_t_()
{
	cuCtxSetCurrent(device->getNativeContext());
	syncStreams([](CUstream stream) {
		cuStreamSynchronize(stream);
		cuStreamDestroy(stream);
	});
	release(context);
}

// Fault: the default stream is heeded only where that is the queue's one flag.
CUstream ur_queue_handle_t_::next_stream()
{
	std::lock_guard<std::recursive_mutex> hold(lock);
	size_t index = turns++ % streams.size();
	bool blocks = flags == UR_QUEUE_FLAG_USE_DEFAULT_STREAM;

	if (index == made_streams)
		must(cuStreamCreate(&streams[made_streams++], blocks ? 0 : CU_STREAM_NON_BLOCKING));
	if (BarrierEvent && !behind_barrier[index])
		must(cuStreamWaitEvent(streams[index], BarrierEvent, 0));
	behind_barrier[index] = true;
	return streams[index];
}

ur_result_t urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
			  const ur_queue_properties_t *properties, ur_queue_handle_t *queue)
{
	*queue = new ur_queue_handle_t_(context, device, properties ? properties->flags : 0);
	return UR_RESULT_SUCCESS;
}

// Faults: it makes no context current, and with several GPUs it does not find the stream's.
ur_result_t urQueueCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
					  ur_device_handle_t device,
					  const ur_queue_native_properties_t *properties,
					  ur_queue_handle_t *queue)
{
	if (!device && context->devices.size() > 1)
		return UR_RESULT_ERROR_INVALID_DEVICE;
	return attempt([&] {
		unsigned flags;

		must(cuStreamGetFlags(CUstream(native), &flags));
		*queue = new ur_queue_handle_t_(context, device ?: context->devices[0], 0);
		(*queue)->streams[(*queue)->made_streams++] = CUstream(native);
		(*queue)->owns_streams = properties && properties->isNativeHandleOwned;
	});
}

ur_result_t urQueueRetain(ur_queue_handle_t queue)
{
	return retain(queue);
}

// Fault: the barrier's two events are never destroyed.
ur_result_t urQueueRelease(ur_queue_handle_t hQueue)
{
	if (--hQueue->references)
		return UR_RESULT_SUCCESS;
	if (!hQueue->backendHasOwnership())
		hQueue->made_streams = 0;
	delete hQueue;
	return UR_RESULT_SUCCESS;
}

ur_result_t urQueueFlush(ur_queue_handle_t)
{
	return UR_RESULT_SUCCESS;
}

ur_result_t urQueueFinish(ur_queue_handle_t queue)
{
	return attempt([&] {
		std::lock_guard<std::recursive_mutex> hold(queue->lock);

		activate(queue->device);
		if (queue->waited_turns.exchange(queue->turns) == queue->turns)
			return;
		queue->syncStreams([](CUstream stream) { must(cuStreamSynchronize(stream)); });
	});
}

ur_result_t urQueueGetInfo(ur_queue_handle_t queue, ur_queue_info_t what, INFO_PARAMETERS)
{
	switch (what) {
	case UR_QUEUE_INFO_CONTEXT:
		return ANSWER(queue->context);
	case UR_QUEUE_INFO_DEVICE:
		return ANSWER(queue->device);
	case UR_QUEUE_INFO_FLAGS:
		return ANSWER(queue->flags);
	case UR_QUEUE_INFO_REFERENCE_COUNT:
		return ANSWER(queue->references.load());
	case UR_QUEUE_INFO_EMPTY: {
		bool empty = true;

		activate(queue->device);
		queue->syncStreams([&](CUstream stream) { empty &= !cuStreamQuery(stream); });
		return ANSWER(empty);
	}
	default:
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	}
}

ur_result_t urQueueGetNativeHandle(ur_queue_handle_t queue, ur_queue_native_desc_t *,
				   ur_native_handle_t *native)
{
	return attempt([&] {
		activate(queue->device);
		*native = ur_native_handle_t(queue->getThreadLocalStream() ?: queue->next_stream());
	});
}
