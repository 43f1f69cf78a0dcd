// Launches, barriers, copies and fills.
#include <algorithm>

#include "kernel.hpp"
#include "memory.hpp"
#include "queue.hpp"

// Fault: above 32, the first side of a work-group can only be a power of two.
static void roundToHighestFactorOfGlobalSizeIn3d(size_t *group, const size_t *range,
						 const size_t *sides, size_t items)
{
	for (int axis = 0; axis < 3; items /= group[axis++]) {
		size_t &side = group[axis] = std::min({ range[axis], sides[axis], items });

		while (range[axis] % side || (axis == 0 && side > 32 && side & (side - 1)))
			side--;
	}
}

// Fault: it asks the driver every time.
static void guess_group(ur_kernel_handle_t Kernel, const size_t *range, size_t *group)
{
	static const size_t sides[] = { 1024, 1024, 64 };
	int groups, items;

	must(cuOccupancyMaxPotentialBlockSize(&groups, &items, Kernel->get(), nullptr, 0, 1024));
	roundToHighestFactorOfGlobalSizeIn3d(group, range, sides, items);
}

static ur_result_t launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
			  const size_t *global, const size_t *local, WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_KERNEL_LAUNCH, count, list, event, [&](CUstream stream) {
		size_t range[] = { 1, 1, 1 }, group[] = { 1, 1, 1 };

		std::copy_n(global, dimensions, range);
		if (local)
			std::copy_n(local, dimensions, group);
		else
			guess_group(kernel, range, group);
		must(cuLaunchKernel(kernel->get(), range[0] / group[0], range[1] / group[1],
				    range[2] / group[2], group[0], group[1], group[2], 0, stream,
				    nullptr, nullptr));
	});
}

#ifdef HAS_urEnqueueKernelLaunchWithArgsExp
ur_result_t urEnqueueKernelLaunchWithArgsExp(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
					     uint32_t dimensions, const size_t *,
					     const size_t *global, const size_t *local, uint32_t,
					     const ur_exp_kernel_arg_properties_t *,
					     const ur_kernel_launch_ext_properties_t *,
					     WAIT_PARAMETERS)
#else
ur_result_t urEnqueueKernelLaunch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
				  uint32_t dimensions, const size_t *, const size_t *global,
				  const size_t *local, uint32_t,
				  const ur_kernel_launch_property_t *, WAIT_PARAMETERS)
#endif
{
	return launch(queue, kernel, dimensions, global, local, count, list, event);
}

// Fault: with no list it visits every stream, used or not.
ur_result_t urEnqueueEventsWaitWithBarrier(ur_queue_handle_t queue, WAIT_PARAMETERS)
{
	auto join = [&](CUstream stream) {
		std::lock_guard<std::recursive_mutex> hold(queue->lock);

		if (!queue->barrier) {
			must(cuEventCreate(&queue->barrier, CU_EVENT_DISABLE_TIMING));
			must(cuEventCreate(&queue->meeting, CU_EVENT_DISABLE_TIMING));
		}
		if (!count)
			queue->syncStreams([&](CUstream other) {
				must(cuEventRecord(queue->meeting, other));
				must(cuStreamWaitEvent(stream, queue->meeting, 0));
			});
		must(cuEventRecord(queue->barrier, stream));
		queue->behind_barrier.assign(queue->behind_barrier.size(), false);
	};

	return submit(queue, UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, count, list, event, join);
}

ur_result_t urEnqueueEventsWaitWithBarrierExt(ur_queue_handle_t queue,
					      const ur_exp_enqueue_ext_properties_t *,
					      WAIT_PARAMETERS)
{
	return urEnqueueEventsWaitWithBarrier(queue, count, list, event);
}

ur_result_t urEnqueueEventsWait(ur_queue_handle_t queue, WAIT_PARAMETERS)
{
	return urEnqueueEventsWaitWithBarrier(queue, count, list, event);
}

// Fault: it does not wait for its list.
ur_result_t urEnqueueNativeCommandExp(ur_queue_handle_t queue,
				      ur_exp_enqueue_native_command_function_t function, void *data,
				      uint32_t, const ur_mem_handle_t *,
				      const ur_exp_enqueue_native_command_properties_t *,
				      WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_ENQUEUE_NATIVE_EXP, 0, list, event, [&](CUstream stream) {
		queue->getThreadLocalStream() = stream;
		function(queue, data);
		queue->getThreadLocalStream() = nullptr;
	});
}

ur_result_t urEnqueueUSMMemcpy(ur_queue_handle_t queue, bool blocking, void *to, const void *from,
			       size_t size, WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_USM_MEMCPY, count, list, event, [&](CUstream stream) {
		must(cuMemcpyAsync(CUdeviceptr(to), CUdeviceptr(from), size, stream));
		if (blocking)
			must(cuStreamSynchronize(stream));
	});
}

ur_result_t urEnqueueMemBufferRead(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
				   size_t offset, size_t size, void *to, WAIT_PARAMETERS)
{
	return urEnqueueUSMMemcpy(queue, blocking, to, (char *)buffer->address + offset, size,
				  count, list, event);
}

ur_result_t urEnqueueMemBufferWrite(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
				    size_t offset, size_t size, const void *from, WAIT_PARAMETERS)
{
	return urEnqueueUSMMemcpy(queue, blocking, (char *)buffer->address + offset, from, size,
				  count, list, event);
}

// Faults: a pass over the memory for each byte of the pattern, and a word must be aligned.
static void fill(CUdeviceptr to, const void *pattern, size_t period, size_t size, CUstream stream)
{
	auto *bytes = static_cast<const unsigned char *>(pattern);
	unsigned word = 0;

	memcpy(&word, pattern, std::min(period, sizeof(word)));
	if (period == 1)
		must(cuMemsetD8Async(to, word, size, stream));
	else if (period == 4)
		must(cuMemsetD32Async(to, word, size / 4, stream));
	else
		for (size_t i = 0; i < period; i++)
			must(cuMemsetD2D8Async(to + i, period, bytes[i], 1, size / period, stream));
}

ur_result_t urEnqueueUSMFill(ur_queue_handle_t queue, void *to, size_t period, const void *pattern,
			     size_t size, WAIT_PARAMETERS)
{
	auto work = [&](CUstream stream) { fill(CUdeviceptr(to), pattern, period, size, stream); };

	return submit(queue, UR_COMMAND_USM_FILL, count, list, event, work);
}

ur_result_t urEnqueueMemBufferFill(ur_queue_handle_t queue, ur_mem_handle_t buffer,
				   const void *pattern, size_t period, size_t offset, size_t size,
				   WAIT_PARAMETERS)
{
	if (offset + size > buffer->size)
		return UR_RESULT_ERROR_INVALID_SIZE;
	return submit(queue, UR_COMMAND_MEM_BUFFER_FILL, count, list, event, [&](CUstream stream) {
		fill(buffer->address + offset, pattern, period, size, stream);
	});
}
