// What the checks at the Unified Runtime's interface share. Link them with -rdynamic, so that the
// mock driver finds the effects of their kernels.
#pragma once

#include <dlfcn.h>

#include "../support/mock_cuda/mock.h"
#include "api.hpp"
#include "checks.hpp"

inline void need_gpus(const runtime &gpu, size_t count)
{
	if (gpu.devices.size() < count)
		throw skipped{ "it takes more GPUs" };
}

inline long count_on_mock(mock_counter counter)
{
	auto *count = reinterpret_cast<decltype(&mock_count)>(dlsym(RTLD_DEFAULT, "mock_count"));

	if (!count)
		throw skipped{ "it takes the mock driver" };
	return count(counter);
}

// It stores its second argument where the first points.
constexpr char echo_ptx[] = PTX_HEAD ".visible .entry echo(.param .u64 to, .param .u64 value) {\n"
				     ".reg .u64 %r<2>; ld.param.u64 %r0, [to];\n"
				     "ld.param.u64 %r1, [value]; st.u64 [%r0], %r1; ret; }\n";

extern "C" void mock_kernel_echo(const mock_launch *launch)
{
	**static_cast<uint64_t **>(launch->arguments[0]) =
		*static_cast<uint64_t *>(launch->arguments[1]);
}

// A graph of kernels, which can be updated.
struct graph {
	runtime &gpu;
	ur_exp_command_buffer_handle_t commands;
	ur_exp_command_buffer_command_handle_t last;

	explicit graph(runtime &gpu) : gpu(gpu)
	{
		ur_exp_command_buffer_desc_t description = {
			UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, nullptr, true
		};

		MUST(urCommandBufferCreateExp(gpu.context, gpu.device, &description, &commands));
	}

	ur_result_t append(ur_kernel_handle_t kernel, const arguments &given)
	{
		size_t offset = 0, size = 1;
		ur_exp_command_buffer_sync_point_t point;

#if RELEASE >= 20262
		auto list = describe(given);

		return urCommandBufferAppendKernelLaunchWithArgsExp(
			commands, kernel, 1, &offset, &size, &size, list.size(), list.data(), 0,
			nullptr, 0, nullptr, 0, nullptr, &point, nullptr, &last);
#else
		MUST(set_arguments(kernel, given));
		return urCommandBufferAppendKernelLaunchExp(commands, kernel, 1, &offset, &size,
							    &size, 0, nullptr, 0, nullptr, 0,
							    nullptr, &point, nullptr, &last);
#endif
	}

	ur_result_t append_copy(void *to, const void *from, size_t size)
	{
		ur_exp_command_buffer_sync_point_t point;

		return urCommandBufferAppendUSMMemcpyExp(commands, to, from, size, 0, nullptr, 0,
							 nullptr, &point, nullptr, nullptr);
	}

	ur_result_t append_fill(ur_mem_handle_t buffer, char value, size_t offset, size_t size)
	{
		ur_exp_command_buffer_sync_point_t point;

		return urCommandBufferAppendMemBufferFillExp(commands, buffer, &value, 1, offset,
							     size, 0, nullptr, 0, nullptr, &point,
							     nullptr, nullptr);
	}

	ur_result_t set_buffer(uint32_t index, ur_mem_handle_t buffer)
	{
		ur_exp_command_buffer_update_memobj_arg_desc_t change = {
			UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_MEMOBJ_ARG_DESC, nullptr, index,
			nullptr, buffer
		};
		ur_exp_command_buffer_update_kernel_launch_desc_t update = {
			UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC
		};

		update.hCommand = last;
		update.newWorkDim = 1;
		update.numNewMemObjArgs = 1;
		update.pNewMemObjArgList = &change;
		return urCommandBufferUpdateKernelLaunchExp(commands, 1, &update);
	}

	void run()
	{
		MUST(urEnqueueCommandBufferExp(gpu.queue, commands, 0, nullptr, nullptr));
		MUST(urQueueFinish(gpu.queue));
	}
};

constexpr size_t buffer_size = 4096;

inline ur_mem_handle_t new_buffer(runtime &gpu, ur_mem_flags_t flags = 0)
{
	ur_mem_handle_t buffer;

	MUST(urMemBufferCreate(gpu.context, UR_MEM_FLAG_READ_WRITE | flags, buffer_size, nullptr,
			       &buffer));
	return buffer;
}

inline ur_event_handle_t fill(ur_queue_handle_t queue, ur_mem_handle_t buffer, char value,
			      size_t size = buffer_size)
{
	ur_event_handle_t event;

	MUST(urEnqueueMemBufferFill(queue, buffer, &value, 1, 0, size, 0, nullptr, &event));
	return event;
}

inline void finish(ur_event_handle_t event)
{
	MUST(urEventWait(1, &event));
	MUST(urEventRelease(event));
}

// Whether the buffer has `head` up to the border, and `tail` from there.
inline bool holds(ur_queue_handle_t queue, ur_mem_handle_t buffer, char head, size_t border,
		  char tail)
{
	char bytes[buffer_size];

	MUST(urEnqueueMemBufferRead(queue, buffer, true, 0, buffer_size, bytes, 0, nullptr,
				    nullptr));
	return all_are(bytes, border, head) && all_are(bytes + border, buffer_size - border, tail);
}
