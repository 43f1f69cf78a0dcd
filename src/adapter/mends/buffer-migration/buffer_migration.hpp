// In a context of several GPUs, a buffer has a copy on each, and the source notes which queue wrote
// last. It brings the newest copy to a kernel, but not to a copy, a fill or a partial write.
#pragma once

#include "adapter/shared/mend.hpp"
#include "memory.hpp"
#include "queue.hpp"

namespace urpack
{

// It blocks only where the buffer has to move: the command has no stream yet that could wait.
inline ur_result_t bring_to(ur_queue_handle_t queue, ur_mem_handle_t buffer, uint32_t count,
			    const ur_event_handle_t *dependencies)
try {
	ur_device_handle_t device = queue->getDevice();
	size_t place = buffer->getContext()->getDeviceIndex(device);
	ur_native_handle_t native = 0;

	if (!buffer->LastQueueWritingToMemObj || buffer->HaveMigratedToDeviceSinceLastWrite[place])
		return UR_RESULT_SUCCESS;
	if (count)
		check(urEventWait(count, dependencies));
	check(urQueueGetNativeHandle(queue, nullptr, &native));

	auto stream = ur_queue_handle_t_::native_type(native);

	check(enqueueMigrateMemoryToDeviceIfNeeded(buffer, device, stream));
	return DRIVER(StreamSynchronize)(stream) == driver::success ? UR_RESULT_SUCCESS
								    : UR_RESULT_ERROR_UNKNOWN;
} catch (ur_result_t error) {
	return error;
}

// A write of the whole buffer needs none of its content.
inline ur_result_t before_write(ur_queue_handle_t queue, ur_mem_handle_t buffer, size_t size,
				uint32_t count, const ur_event_handle_t *dependencies)
{
	if (!buffer->isBuffer() || size >= std::get<BufferMem>(buffer->Mem).getSize())
		return UR_RESULT_SUCCESS;
	return bring_to(queue, buffer, count, dependencies);
}

// The source does not note that a copy writes its target, either.
inline ur_result_t before_copy(ur_queue_handle_t queue, ur_mem_handle_t from, ur_mem_handle_t to,
			       size_t size, uint32_t count, const ur_event_handle_t *dependencies)
{
	if (queue->getContext()->getDevices().size() == 1)
		return UR_RESULT_SUCCESS;
	if (ur_result_t error = bring_to(queue, from, count, dependencies))
		return error;
	if (ur_result_t error = before_write(queue, to, size, count, dependencies))
		return error;
	to->setLastQueueWritingToMemObj(queue);
	return UR_RESULT_SUCCESS;
}

inline size_t size_of(size_t bytes)
{
	return bytes;
}

inline size_t size_of(ur_rect_region_t region)
{
	return region.width * region.height * region.depth;
}

} // namespace urpack
