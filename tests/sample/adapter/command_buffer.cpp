// Graphs that hold fills, copies and kernels, one after another.
#include <map>

#include "event.hpp"
#include "kernel.hpp"

struct ur_exp_command_buffer_handle_t_ : handle {
	ur_device_handle_t device;
	CUgraph graph;
	CUgraphExec executable;
	CUgraphNode last;
	ur_exp_command_buffer_sync_point_t commands;
	std::map<ur_exp_command_buffer_sync_point_t, CUgraphNode> kernel_nodes;
};

struct ur_exp_command_buffer_command_handle_t_ : handle {
	ur_kernel_handle_t kernel;
	CUgraphNode node;
};

ur_result_t urCommandBufferCreateExp(ur_context_handle_t, ur_device_handle_t device,
				     const ur_exp_command_buffer_desc_t *,
				     ur_exp_command_buffer_handle_t *commands)
{
	*commands = new ur_exp_command_buffer_handle_t_{ {}, device };
	return attempt([&] { must(cuGraphCreate(&(*commands)->graph, 0)); });
}

ur_result_t urCommandBufferRetainExp(ur_exp_command_buffer_handle_t commands)
{
	return retain(commands);
}

ur_result_t urCommandBufferReleaseExp(ur_exp_command_buffer_handle_t commands)
{
	return release(commands);
}

ur_result_t urCommandBufferFinalizeExp(ur_exp_command_buffer_handle_t commands)
{
	return attempt([&] {
		activate(commands->device);
		must(cuGraphInstantiateWithFlags(&commands->executable, commands->graph, 0));
	});
}

#define NODE_PARAMETERS                                                                            \
	uint32_t, const ur_exp_command_buffer_sync_point_t *, uint32_t, const ur_event_handle_t *, \
		ur_exp_command_buffer_sync_point_t *point, ur_event_handle_t *,                    \
		ur_exp_command_buffer_command_handle_t *

// Faults: only a power of two, and a node for each of its bytes. No context is made current.
static ur_result_t append_fill(ur_exp_command_buffer_handle_t commands, CUdeviceptr to,
			       const void *pattern, size_t period, size_t size,
			       ur_exp_command_buffer_sync_point_t *point)
{
	if (!period || period & (period - 1))
		return UR_RESULT_ERROR_INVALID_SIZE;
	if (point)
		*point = commands->commands++;
	return attempt([&] {
		for (size_t i = 0; i < period; i++) {
			unsigned byte = static_cast<const unsigned char *>(pattern)[i];
			CUDA_MEMSET_NODE_PARAMS set = { to + i, period, byte, 1, 1, size / period };
			CUgraphNode before = commands->last;

			must(cuGraphAddMemsetNode(&commands->last, commands->graph, &before,
						  before ? 1 : 0, &set,
						  commands->device->getNativeContext()));
		}
	});
}

ur_result_t urCommandBufferAppendUSMFillExp(ur_exp_command_buffer_handle_t commands, void *to,
					    const void *pattern, size_t period, size_t size,
					    NODE_PARAMETERS)
{
	return append_fill(commands, CUdeviceptr(to), pattern, period, size, point);
}

ur_result_t urCommandBufferAppendMemBufferFillExp(ur_exp_command_buffer_handle_t commands,
						  ur_mem_handle_t buffer, const void *pattern,
						  size_t period, size_t offset, size_t size,
						  NODE_PARAMETERS)
{
	return append_fill(commands, buffer->on(commands->device, offset), pattern, period, size,
			   point);
}

// Fault: the driver refuses a size of 0.
ur_result_t urCommandBufferAppendUSMMemcpyExp(ur_exp_command_buffer_handle_t commands, void *to,
					      const void *from, size_t size, NODE_PARAMETERS)
{
	CUDA_MEMCPY3D copy = {};
	CUgraphNode before = commands->last;

	copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_HOST;
	copy.srcHost = from;
	copy.dstHost = to;
	copy.WidthInBytes = size;
	copy.Height = copy.Depth = 1;
	*point = commands->commands++;
	return attempt([&] {
		must(cuGraphAddMemcpyNode(&commands->last, commands->graph, &before, before ? 1 : 0,
					  &copy, commands->device->getNativeContext()));
	});
}

ur_result_t urCommandBufferAppendUSMPrefetchExp(ur_exp_command_buffer_handle_t commands,
						const void *, size_t, ur_usm_migration_flags_t,
						NODE_PARAMETERS)
{
	*point = commands->commands++;
	return UR_RESULT_SUCCESS;
}

// One work-item.
static CUDA_KERNEL_NODE_PARAMS launch_of(ur_kernel_handle_t kernel)
{
	return { kernel->get(), 1, 1, 1, 1, 1, 1, kernel->local_size, kernel->ArgPointers };
}

// Fault: it copies the map of the earlier kernels.
static ur_result_t append_kernel(ur_exp_command_buffer_handle_t commands, ur_kernel_handle_t kernel,
				 ur_exp_command_buffer_sync_point_t *point,
				 ur_exp_command_buffer_command_handle_t *command)
{
	if (commands->device != kernel->program->device)
		return UR_RESULT_ERROR_INVALID_KERNEL;
	return attempt([&] {
		auto SyncPoints = commands->kernel_nodes;
		CUDA_KERNEL_NODE_PARAMS launch = launch_of(kernel);
		CUgraphNode before = SyncPoints.empty() ? nullptr : SyncPoints.rbegin()->second;

		must(cuGraphAddKernelNode(&commands->last, commands->graph, &before, before ? 1 : 0,
					  &launch));
		commands->kernel_nodes[ *point = commands->commands++] = commands->last;
		if (command)
			*command = new ur_exp_command_buffer_command_handle_t_{ {},
										kernel,
										commands->last };
	});
}

#define RANGE_PARAMETERS uint32_t, const size_t *, const size_t *, const size_t *

ur_result_t urCommandBufferAppendKernelLaunchExp(ur_exp_command_buffer_handle_t commands,
						 ur_kernel_handle_t kernel, RANGE_PARAMETERS,
						 uint32_t, ur_kernel_handle_t *,
						 NODE_PARAMETERS command)
{
	return append_kernel(commands, kernel, point, command);
}

#ifdef HAS_urCommandBufferAppendKernelLaunchWithArgsExp
ur_result_t urCommandBufferAppendKernelLaunchWithArgsExp(
	ur_exp_command_buffer_handle_t commands, ur_kernel_handle_t kernel, RANGE_PARAMETERS,
	uint32_t count, const ur_exp_kernel_arg_properties_t *arguments, uint32_t,
	ur_kernel_handle_t *, NODE_PARAMETERS command)
{
	SAMPLE_CALL(attempt([&] { kernel->set_all(count, arguments); }));
	return append_kernel(commands, kernel, point, command);
}
#endif

// One buffer of one kernel.
ur_result_t urCommandBufferUpdateKernelLaunchExp(
	ur_exp_command_buffer_handle_t commands, uint32_t,
	const ur_exp_command_buffer_update_kernel_launch_desc_t *update)
{
	return attempt([&] {
		ur_kernel_handle_t kernel = update->hCommand->kernel;
		CUDA_KERNEL_NODE_PARAMS launch = launch_of(kernel);

		kernel->set_buffer(update->pNewMemObjArgList->argIndex,
				   update->pNewMemObjArgList->hNewMemObjArg);
		must(cuGraphExecKernelNodeSetParams(commands->executable, update->hCommand->node,
						    &launch));
	});
}

ur_result_t urEnqueueCommandBufferExp(ur_queue_handle_t queue,
				      ur_exp_command_buffer_handle_t commands, WAIT_PARAMETERS)
{
	return submit(queue, UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP, count, list, event,
		      [&](CUstream stream) { must(cuGraphLaunch(commands->executable, stream)); });
}
