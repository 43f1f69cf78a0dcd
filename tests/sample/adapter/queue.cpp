#include "queue.hpp"

ur_queue_handle_t_::~ur_queue_handle_t_()
{
	cuCtxSetCurrent(device->getNativeContext());
	for (CUstream stream : ComputeStreams) {
		if (stream) {
			cuStreamSynchronize(stream);
			cuStreamDestroy(stream);
		}
	}
	release(context);
}

void ur_queue_handle_t_::computeStreamWaitForBarrierIfNeeded(CUstream stream, size_t index)
{
	if (BarrierEvent && !behind_barrier[index])
		must(cuStreamWaitEvent(stream, BarrierEvent, 0));
	behind_barrier[index] = true;
}

// The sample has no streams for transfers, but the source that it stands for has.
void ur_queue_handle_t_::transferStreamWaitForBarrierIfNeeded(CUstream stream, size_t index)
{
	computeStreamWaitForBarrierIfNeeded(stream, index);
}

CUstream ur_queue_handle_t_::next_stream()
{
	std::lock_guard<std::recursive_mutex> hold(lock);
	size_t index = turn++ % ComputeStreams.size();

	if (!ComputeStreams[index])
		must(cuStreamCreate(&ComputeStreams[index], CU_STREAM_NON_BLOCKING));
	computeStreamWaitForBarrierIfNeeded(ComputeStreams[index], index);
	return ComputeStreams[index];
}

ur_result_t urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
			  const ur_queue_properties_t *properties, ur_queue_handle_t *queue)
{
	ur_queue_flags_t flags = properties ? properties->flags : 0;
	size_t streams = flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ? 128 : 1;

	retain(context);
	*queue = new ur_queue_handle_t_;
	(*queue)->context = context;
	(*queue)->device = device;
	(*queue)->profiles = flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
	(*queue)->ComputeStreams.resize(streams);
	(*queue)->behind_barrier.resize(streams);
	return UR_RESULT_SUCCESS;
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
		hQueue->ComputeStreams.clear();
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
		activate(queue->device);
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
		return ANSWER(queue->profiles ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0);
	case UR_QUEUE_INFO_REFERENCE_COUNT:
		return ANSWER(queue->references.load());
	default:
		return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	}
}

ur_result_t urQueueGetNativeHandle(ur_queue_handle_t queue, ur_queue_native_desc_t *,
				   ur_native_handle_t *native)
{
	return attempt([&] {
		activate(queue->device);
		*native = reinterpret_cast<ur_native_handle_t>(queue->getInteropStream());
	});
}
