// What the source forgets to free with a queue, and a hold on a queue that it forgets to release.
// Each handle is cleared, so that a source which frees it too does no harm.
#pragma once

#include <utility>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#define URPACK_DESTROY(handle) (void)hipEventDestroy(std::exchange(handle, nullptr))
#else
#include <cuda.h>
#define URPACK_DESTROY(handle) cuEventDestroy(std::exchange(handle, nullptr))
#endif

namespace urpack
{

// The queue mend makes the program's barriers, but the source still makes some of its own.
template <class Queue> void free_handles(Queue &queue)
{
	if (queue.BarrierEvent)
		URPACK_DESTROY(queue.BarrierEvent);
	if (queue.BarrierTmpEvent)
		URPACK_DESTROY(queue.BarrierTmpEvent);
}

// A sub-buffer never releases it, and in oneAPI 2025.2 no buffer or image does.
template <class Buffer> void release_last_writer(Buffer &buffer)
{
	if (auto queue = std::exchange(buffer.LastQueueWritingToMemObj, nullptr))
		urQueueRelease(queue);
}

} // namespace urpack
