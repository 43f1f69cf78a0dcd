// Launches, barriers, copies and fills.
#include <algorithm>

#include "event.hpp"
#include "kernel.hpp"
#include "memory.hpp"

// Faults: above 32, the first side of a work-group can only be a power of two, and a side of 0 is
// divided by.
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

	must(cuOccupancyMaxPotentialBlockSize(&groups, &items, Kernel->get(), nullptr,
					      Kernel->local_size, 1024));
	roundToHighestFactorOfGlobalSizeIn3d(group, range, sides, items);
}

static bool hasExceededMaxRegistersPerBlock(ur_device_handle_t, ur_kernel_handle_t kernel,
					    size_t items)
{
	return items * kernel->RegsPerThread > 65536;
}

// Fault: it raises the driver's limit for local memory only above 48 KiB, and may lower it.
static void make_room(ur_kernel_handle_t kernel)
{
	if (kernel->local_size > 1 << 20) {
		setErrorMessage("too much local memory", UR_RESULT_ERROR_OUT_OF_RESOURCES);
		throw UR_RESULT_ERROR_ADAPTER_SPECIFIC;
	}
	if (kernel->local_size > 48 << 10)
		must(cuFuncSetAttribute(kernel->get(),
					CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
					kernel->local_size));
}

static void launch_in(CUstream stream, ur_device_handle_t Device, ur_kernel_handle_t Kernel,
		      uint32_t dimensions, const size_t *global, const size_t *local)
{
	size_t GlobalWorkSize[] = { 1, 1, 1 }, ThreadsPerBlock[] = { 1, 1, 1 }, grid[3];
	size_t *group = ThreadsPerBlock;
	CUfunction CuFunc = Kernel->get();

	std::copy_n(global, dimensions, GlobalWorkSize);
	if (local)
		std::copy_n(local, dimensions, group);
	else
		guess_group(Kernel, GlobalWorkSize, group);

	size_t items = group[0] * group[1] * group[2];

	if (hasExceededMaxRegistersPerBlock(Device, Kernel, items))
		throw UR_RESULT_ERROR_OUT_OF_RESOURCES;
	make_room(Kernel);
	for (int i = 0; i < 3; i++)
		grid[i] = (GlobalWorkSize[i] + ThreadsPerBlock[i] - 1) / ThreadsPerBlock[i];
	must(cuLaunchKernel(CuFunc, grid[0], grid[1], grid[2], group[0], group[1], group[2],
			    Kernel->local_size, stream, Kernel->ArgPointers, nullptr));
}

// Fault: only the first side makes a range empty.
static ur_result_t launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
			  const size_t *global, const size_t *local, WAIT_PARAMETERS)
{
	if (queue->device != kernel->program->device)
		return UR_RESULT_ERROR_INVALID_KERNEL;
	if (!*global)
		return urEnqueueEventsWaitWithBarrier(queue, count, list, event);
	return submit(queue, UR_COMMAND_KERNEL_LAUNCH, count, list, event, [&](CUstream stream) {
		for (auto [index, buffer] : kernel->MemObjArgs) {
			must(enqueueMigrateMemoryToDeviceIfNeeded(buffer, queue->device, stream));
			buffer->setLastQueueWritingToMemObj(queue);
		}
		launch_in(stream, queue->device, kernel, dimensions, global, local);
	});
}

#ifdef HAS_urEnqueueKernelLaunchWithArgsExp
ur_result_t urEnqueueKernelLaunchWithArgsExp(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
					     uint32_t dimensions, const size_t *,
					     const size_t *global, const size_t *local,
					     uint32_t argument_count,
					     const ur_exp_kernel_arg_properties_t *arguments,
					     const ur_kernel_launch_ext_properties_t *,
					     WAIT_PARAMETERS)
{
	SAMPLE_CALL(attempt([&] { kernel->set_all(argument_count, arguments); }));
	return launch(queue, kernel, dimensions, global, local, count, list, event);
}
#else
ur_result_t urEnqueueKernelLaunch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
				  uint32_t dimensions, const size_t *, const size_t *global,
				  const size_t *local,
#ifndef SAMPLE_OF_2025_2
				  uint32_t, const ur_kernel_launch_property_t *,
#endif
				  WAIT_PARAMETERS)
{
	return launch(queue, kernel, dimensions, global, local, count, list, event);
}
#endif

// Fault: with no list it visits every stream, used or not.
ur_result_t urEnqueueEventsWaitWithBarrier(ur_queue_handle_t queue, WAIT_PARAMETERS)
{
	auto join = [&](CUstream stream) {
		std::lock_guard<std::recursive_mutex> hold(queue->lock);

		if (!queue->BarrierEvent) {
			must(cuEventCreate(&queue->BarrierEvent, CU_EVENT_DISABLE_TIMING));
			must(cuEventCreate(&queue->BarrierTmpEvent, CU_EVENT_DISABLE_TIMING));
		}
		if (!count)
			queue->syncStreams([&](CUstream other) {
				must(cuEventRecord(queue->BarrierTmpEvent, other));
				must(cuStreamWaitEvent(stream, queue->BarrierTmpEvent, 0));
			});
		must(cuEventRecord(queue->BarrierEvent, stream));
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

// Fault: the driver refuses a size of 0, here and in the next.
ur_result_t urEnqueueUSMPrefetch(ur_queue_handle_t queue, const void *memory, size_t size,
				 ur_usm_migration_flags_t, WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_USM_PREFETCH, count, list, event, [&](CUstream stream) {
		must(cuMemPrefetchAsync(CUdeviceptr(memory), size, queue->device->CuDevice,
					stream));
	});
}

ur_result_t urEnqueueUSMAdvise(ur_queue_handle_t queue, const void *memory, size_t size,
			       ur_usm_advice_flags_t, ur_event_handle_t *event)
{
	return submit(queue, UR_COMMAND_USM_ADVISE, 0, nullptr, event, [&](CUstream) {
		must(cuMemAdvise(CUdeviceptr(memory), size, CU_MEM_ADVISE_SET_READ_MOSTLY, 0));
	});
}

ur_result_t urEnqueueUSMMemcpy2D(ur_queue_handle_t queue, bool, void *to, size_t to_pitch,
				 const void *from, size_t from_pitch, size_t width, size_t height,
				 WAIT_PARAMETERS)
{
	CUDA_MEMCPY2D copy = { 0,
			       0,
			       CU_MEMORYTYPE_UNIFIED,
			       nullptr,
			       CUdeviceptr(from),
			       nullptr,
			       from_pitch,
			       0,
			       0,
			       CU_MEMORYTYPE_UNIFIED,
			       nullptr,
			       CUdeviceptr(to),
			       nullptr,
			       to_pitch,
			       width,
			       height };

	return submit(queue, UR_COMMAND_USM_MEMCPY_2D, count, list, event,
		      [&](CUstream stream) { must(cuMemcpy2DAsync(&copy, stream)); });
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

// ---- Buffers. Fault: a write, a fill or a copy does not fetch what another GPU wrote. ----

#define SUBMIT(type, ...) submit(queue, type, count, list, event, __VA_ARGS__)

ur_result_t urEnqueueMemBufferFill(ur_queue_handle_t queue, ur_mem_handle_t buffer,
				   const void *pattern, size_t period, size_t offset, size_t size,
				   WAIT_PARAMETERS)
{
	if (offset + size > buffer->content().size)
		return UR_RESULT_ERROR_INVALID_SIZE;
	buffer->setLastQueueWritingToMemObj(queue);
	return SUBMIT(UR_COMMAND_MEM_BUFFER_FILL, [&](CUstream stream) {
		fill(buffer->on(queue->device, offset), pattern, period, size, stream);
	});
}

ur_result_t urEnqueueMemBufferRead(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
				   size_t offset, size_t size, void *to, WAIT_PARAMETERS)
{
	return SUBMIT(UR_COMMAND_MEM_BUFFER_READ, [&](CUstream stream) {
		must(enqueueMigrateMemoryToDeviceIfNeeded(buffer, queue->device, stream));
		must(cuMemcpyDtoHAsync(to, buffer->on(queue->device, offset), size, stream));
		if (blocking)
			must(cuStreamSynchronize(stream));
	});
}

ur_result_t urEnqueueMemBufferWrite(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
				    size_t offset, size_t size, const void *from, WAIT_PARAMETERS)
{
	buffer->setLastQueueWritingToMemObj(queue);
	return SUBMIT(UR_COMMAND_MEM_BUFFER_WRITE, [&](CUstream stream) {
		must(cuMemcpyHtoDAsync(buffer->on(queue->device, offset), from, size, stream));
		if (blocking)
			must(cuStreamSynchronize(stream));
	});
}

ur_result_t urEnqueueMemBufferCopy(ur_queue_handle_t queue, ur_mem_handle_t source,
				   ur_mem_handle_t target, size_t from, size_t to, size_t size,
				   WAIT_PARAMETERS)
{
	return SUBMIT(UR_COMMAND_MEM_BUFFER_COPY, [&](CUstream stream) {
		must(cuMemcpyDtoDAsync(target->on(queue->device, to),
				       source->on(queue->device, from), size, stream));
	});
}

// One slice, from the start of each side.
static void copy_rows(CUdeviceptr to, size_t to_pitch, CUdeviceptr from, size_t from_pitch,
		      ur_rect_region_t region, CUstream stream)
{
	CUDA_MEMCPY3D copy = {};

	copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
	copy.srcDevice = from;
	copy.srcPitch = from_pitch;
	copy.dstDevice = to;
	copy.dstPitch = to_pitch;
	copy.WidthInBytes = region.width;
	copy.Height = region.height;
	copy.Depth = 1;
	must(cuMemcpy3DAsync(&copy, stream));
}

#define RECTANGLES ur_rect_offset_t, ur_rect_offset_t
#define PITCHES(first, second) size_t first, size_t, size_t second, size_t

ur_result_t urEnqueueMemBufferCopyRect(ur_queue_handle_t queue, ur_mem_handle_t source,
				       ur_mem_handle_t target, RECTANGLES, ur_rect_region_t region,
				       PITCHES(from_pitch, to_pitch), WAIT_PARAMETERS)
{
	return SUBMIT(UR_COMMAND_MEM_BUFFER_COPY_RECT, [&](CUstream stream) {
		copy_rows(target->on(queue->device), to_pitch, source->on(queue->device),
			  from_pitch, region, stream);
	});
}

ur_result_t urEnqueueMemBufferReadRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool,
				       RECTANGLES, ur_rect_region_t region,
				       PITCHES(pitch, host_pitch), void *to, WAIT_PARAMETERS)
{
	return SUBMIT(UR_COMMAND_MEM_BUFFER_READ_RECT, [&](CUstream stream) {
		copy_rows(CUdeviceptr(to), host_pitch, buffer->on(queue->device), pitch, region,
			  stream);
	});
}

ur_result_t urEnqueueMemBufferWriteRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool,
					RECTANGLES, ur_rect_region_t region,
					PITCHES(pitch, host_pitch), void *from, WAIT_PARAMETERS)
{
	buffer->setLastQueueWritingToMemObj(queue);
	return SUBMIT(UR_COMMAND_MEM_BUFFER_WRITE_RECT, [&](CUstream stream) {
		copy_rows(buffer->on(queue->device), pitch, CUdeviceptr(from), host_pitch, region,
			  stream);
	});
}

// The whole buffer. Faults: with nothing to copy it does not block, and may ignore its list.
ur_result_t urEnqueueMemBufferMap(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
				  ur_map_flags_t flags, size_t, size_t, WAIT_PARAMETERS,
				  void **mapped)
{
	BufferMem &content = buffer->content();

	content.mapped.resize(content.size);
	content.is_mapped_to_write = flags != UR_MAP_FLAG_READ;
	*mapped = content.pinned ? content.pinned : content.mapped.data();
	if (!content.pinned && flags != UR_MAP_FLAG_WRITE_INVALIDATE_REGION)
		return urEnqueueMemBufferRead(queue, buffer, blocking, 0, content.size, *mapped,
					      count, list, event);
	return submit(queue, UR_COMMAND_MEM_BUFFER_MAP, content.pinned ? count : 0, list, event,
		      [](CUstream) {});
}

// Fault: with nothing to copy it ignores its list.
ur_result_t urEnqueueMemUnmap(ur_queue_handle_t queue, ur_mem_handle_t buffer, void *mapped,
			      WAIT_PARAMETERS)
{
	BufferMem &content = buffer->content();

	if (!content.pinned && content.is_mapped_to_write)
		return urEnqueueMemBufferWrite(queue, buffer, true, 0, content.size, mapped, count,
					       list, event);
	return submit(queue, UR_COMMAND_MEM_UNMAP, 0, list, event, [](CUstream) {});
}
