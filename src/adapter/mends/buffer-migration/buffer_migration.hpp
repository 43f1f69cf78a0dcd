// In a context of several GPUs, the source moves a buffer only for a kernel, only as a whole, and
// with no regard for its sub-buffers. The edits turn that off. Here each operation says which bytes
// it uses, and moves.hpp fetches them.
#pragma once

#include "adapter/mends/buffer-migration/moves.hpp"
#include "adapter/shared/scoped_value.hpp"

namespace urpack::buffer_migration
{

using graph_handle = ur_exp_command_buffer_handle_t;
using node_handle = ur_exp_command_buffer_command_handle_t;
// A kernel's buffers, by the index of their arguments.
using buffer_arguments = std::map<uint32_t, use>;

struct graph {
	struct kernel_node {
		ur_kernel_handle_t kernel;
		buffer_arguments arguments;
	};

	uses fixed;
	std::map<node_handle, kernel_node> updatable;
};

inline auto &kernels = *new side_table<ur_kernel_handle_t, buffer_arguments>;
inline auto &graphs = *new side_table<graph_handle, graph>;

// A graph's command only notes what it uses. That is fetched whenever the graph is submitted.
template <class Operation, class... Rest>
ur_result_t perform(const uses &all, Operation operation, graph_handle handle, Rest... rest)
{
	check(operation(handle, rest...));
	if (auto found = buffers.empty() ? nullptr : graphs.find(handle)) {
		std::lock_guard<std::mutex> hold(lock);

		found->fixed.insert(found->fixed.end(), all.begin(), all.end());
	}
	return UR_RESULT_SUCCESS;
}

// ---- Buffers ----

inline void wrap_buffers()
{
	WRAP(Mem.pfnBufferCreate, [](auto original, auto context, auto flags, size_t size,
				     auto *properties, ur_mem_handle_t *made) {
		check(original(context, flags, size, properties, made));
		if (devices_of(context).size() > 1 && !(flags & UR_MEM_FLAG_ALLOC_HOST_POINTER))
			buffers.add(*made, std::make_shared<buffer>(buffer{
						   std::make_shared<content>(), 0, size, {} }));
		return UR_RESULT_SUCCESS;
	});
	WRAP(Mem.pfnBufferPartition, [](auto original, auto parent, auto flags, auto type,
					const ur_buffer_region_t *region, ur_mem_handle_t *made) {
		check(original(parent, flags, type, region, made));
		if (auto found = buffers.find(parent))
			buffers.add(*made,
				    std::make_shared<buffer>(buffer{
					    found->whole, region->origin, region->size, {} }));
		return UR_RESULT_SUCCESS;
	});
	FOLLOW(buffers, Mem.pfnRetain, Mem.pfnRelease);
	// The source gives a new buffer its content with this call, which may return early.
	WRAP_DRIVER(MemcpyHtoD, [](auto original, auto... arguments) {
		driver::result result = original(arguments...);

		return result == driver::success ? DRIVER(StreamSynchronize)(nullptr) : result;
	});
}

// ---- Copies and fills ----

inline constexpr auto filling = [](auto original, auto target, auto handle, const void *pattern,
				   size_t period, size_t offset, size_t size, auto... rest) {
	return perform({ { handle, writes, offset, period ? size - size % period : 0 } }, original,
		       target, handle, pattern, period, offset, size, rest...);
};

inline constexpr auto copying = [](auto original, auto target, auto from, auto to,
				   size_t from_offset, size_t to_offset, size_t size,
				   auto... rest) {
	return perform({ { from, reads, from_offset, size }, { to, writes, to_offset, size } },
		       original, target, from, to, from_offset, to_offset, size, rest...);
};

// A rectangle counts as its whole buffer.
inline constexpr auto copying_rows = [](auto original, auto target, auto from, auto to,
					auto... rest) {
	return perform({ { from, reads }, { to, updates } }, original, target, from, to, rest...);
};

template <access kind> struct using_rows {
	template <class Original, class Target, class... Rest>
	ur_result_t operator()(Original original, Target target, ur_mem_handle_t handle,
			       Rest... rest) const
	{
		return perform({ { handle, kind } }, original, target, handle, rest...);
	}
};

// The offset and the size are the operation's first two arguments of their type.
template <access kind> struct using_range {
	template <class Original, class Target, class... Rest>
	ur_result_t operator()(Original original, Target target, ur_mem_handle_t handle,
			       Rest... rest) const
	{
		constexpr size_t at = position_of<size_t, Rest...>();
		auto all = std::tie(rest...);

		return perform({ { handle, kind, std::get<at>(all), std::get<at + 1>(all) } },
			       original, target, handle, rest...);
	}
};

inline void wrap_copies()
{
	WRAP(Enqueue.pfnMemBufferFill, filling);
	WRAP(Enqueue.pfnMemBufferCopy, copying);
	WRAP(Enqueue.pfnMemBufferCopyRect, copying_rows);
	WRAP(Enqueue.pfnMemBufferRead, using_range<reads>());
	WRAP(Enqueue.pfnMemBufferWrite, using_range<writes>());
	WRAP(Enqueue.pfnMemBufferReadRect, using_rows<reads>());
	WRAP(Enqueue.pfnMemBufferWriteRect, using_rows<updates>());
	WRAP(CommandBufferExp.pfnAppendMemBufferFillExp, filling);
	WRAP(CommandBufferExp.pfnAppendMemBufferCopyExp, copying);
	WRAP(CommandBufferExp.pfnAppendMemBufferCopyRectExp, copying_rows);
	WRAP(CommandBufferExp.pfnAppendMemBufferReadExp, using_range<reads>());
	WRAP(CommandBufferExp.pfnAppendMemBufferWriteExp, using_range<writes>());
	WRAP(CommandBufferExp.pfnAppendMemBufferReadRectExp, using_rows<reads>());
	WRAP(CommandBufferExp.pfnAppendMemBufferWriteRectExp, using_rows<updates>());
	// Bytes that only the host wants need not pass through the queue's GPU.
	WRAP(Enqueue.pfnMemBufferRead,
	     [](auto original, auto queue, auto handle, bool blocking, size_t offset, size_t size,
		void *to, uint32_t count, auto *dependencies, auto *event) {
		     auto pieces = scattered_pieces(queue, { handle, reads, offset, size });

		     if (pieces.empty())
			     return original(queue, handle, blocking, offset, size, to, count,
					     dependencies, event);
		     return read_pieces(queue, pieces, blocking, static_cast<char *>(to),
					{ dependencies, count }, event);
	     });
}

// The source maps by a read, and unmaps by a write.
inline void wrap_mapping()
{
	WRAP(Enqueue.pfnMemBufferMap,
	     [](auto original, auto queue, auto handle, bool blocking, ur_map_flags_t flags,
		size_t offset, size_t size, auto... rest) {
		     uses read;

		     if (flags & (UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE))
			     read = { { handle, reads, offset, size } };
		     check(perform(read, original, queue, handle, blocking, flags, offset, size,
				   rest...));
		     if (auto found = buffers.find(handle); found && flags & ~UR_MAP_FLAG_READ) {
			     std::lock_guard<std::mutex> hold(lock);

			     found->mapped_to_write.emplace(*argument_of_type<void **>(rest...),
							    use{ handle, writes, offset, size });
		     }
		     return UR_RESULT_SUCCESS;
	     });
	WRAP(Enqueue.pfnMemUnmap,
	     [](auto original, auto queue, auto handle, void *mapped, auto... rest) {
		     uses written;

		     if (auto found = buffers.find(handle)) {
			     std::lock_guard<std::mutex> hold(lock);

			     if (auto entry = found->mapped_to_write.extract(mapped))
				     written = { entry.mapped() };
		     }
		     return perform(written, original, queue, handle, mapped, rest...);
	     });
}

// ---- Kernels ----

// A kernel may leave some bytes alone even where it only writes. No flags mean any access.
inline use use_by_kernel(ur_mem_handle_t handle, ur_mem_flags_t flags)
{
	return { handle, flags == UR_MEM_FLAG_READ_ONLY ? reads : updates };
}

inline use use_by_kernel(ur_mem_handle_t handle, const ur_kernel_arg_mem_obj_properties_t *given)
{
	return use_by_kernel(handle, given ? given->memoryAccess : 0);
}

inline void set_argument(ur_kernel_handle_t kernel, uint32_t index, use value)
{
	if (auto found = kernels.find(kernel)) {
		std::lock_guard<std::mutex> hold(lock);

		found->insert_or_assign(index, value);
	}
}

template <class... Rest>
buffer_arguments arguments_of(ur_kernel_handle_t kernel, [[maybe_unused]] Rest... rest)
{
#if UR_HAS(ur_exp_kernel_arg_properties_t)
	if constexpr (has_argument<const ur_exp_kernel_arg_properties_t *, Rest...>)
		for (auto &one : list_in<const ur_exp_kernel_arg_properties_t>(rest...))
			if (one.type == UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ)
				set_argument(kernel, one.index,
					     use_by_kernel(one.value.memObjTuple.hMem,
							   one.value.memObjTuple.flags));
#endif
	auto found = kernels.find(kernel);
	std::lock_guard<std::mutex> hold(lock);

	return found ? *found : buffer_arguments();
}

inline void add_uses(uses &all, const buffer_arguments &arguments)
{
	for (auto &[index, one] : arguments)
		all.push_back(one);
}

inline constexpr auto launching = [](auto original, auto target, auto kernel, auto... rest) {
	if (buffers.empty())
		return original(target, kernel, rest...);

	buffer_arguments arguments = arguments_of(kernel, rest...);
	uses all;

	if constexpr (std::is_same_v<decltype(target), graph_handle>) {
		if (auto *node = argument_of_type<node_handle *>(rest...)) {
			check(original(target, kernel, rest...));

			std::lock_guard<std::mutex> hold(lock);

			graphs.find(target)->updatable[*node] = { kernel, arguments };
			return UR_RESULT_SUCCESS;
		}
	}
	add_uses(all, arguments);
	return perform(all, original, target, kernel, rest...);
};

inline void wrap_kernels()
{
	WRAP(Kernel.pfnCreate, [](auto original, auto program, const char *name, auto *made) {
		check(original(program, name, made));
		kernels.add(*made);
		return UR_RESULT_SUCCESS;
	});
	FOLLOW(kernels, Kernel.pfnRetain, Kernel.pfnRelease);
#if UR_HAS(ur_kernel_set_arg_mem_obj_params_t)
	WRAP(Kernel.pfnSetArgMemObj,
	     [](auto original, auto kernel, uint32_t index, auto *properties, auto handle) {
		     if (!buffers.empty())
			     set_argument(kernel, index, use_by_kernel(handle, properties));
		     return original(kernel, index, properties, handle);
	     });
#endif
	wrap_launches(launching);
}

// ---- Native commands and graphs ----

inline constexpr auto running_natively = [](auto original, auto queue, auto function, void *data,
					    uint32_t count, const ur_mem_handle_t *handles,
					    auto... rest) {
	uses all;

	for (uint32_t i = 0; i < count && !buffers.empty(); i++)
		all.push_back({ handles[i], updates });
	// A host task comes with no dependencies, and may use the memory in any stream at once.
	if (!all.empty() && !list_in<const ur_event_handle_t>(rest...).count)
		if (wait_list moves = fetch(queue, all, {}); !moves.events.empty())
			check(mended.Event.pfnWait(moves.all().count, moves.all().items));
	return perform(all, original, queue, function, data, count, handles, rest...);
};

// A graph's native command lists no buffers, but asks for their memory while it is added.
inline thread_local uses *asked_for;

inline void update(graph &whole, const ur_exp_command_buffer_update_kernel_launch_desc_t &change)
{
	graph::kernel_node &node = whole.updatable[change.hCommand];

	if (change.hNewKernel && change.hNewKernel != node.kernel)
		node = { change.hNewKernel, {} };
	for (uint32_t i = 0; i < change.numNewMemObjArgs; i++) {
		auto &one = change.pNewMemObjArgList[i];

		node.arguments.insert_or_assign(one.argIndex,
						use_by_kernel(one.hNewMemObjArg, one.pProperties));
	}
}

inline void wrap_graphs()
{
	WRAP(CommandBufferExp.pfnCreateExp, [](auto original, auto... arguments) {
		check(original(arguments...));
		graphs.add(*argument_of_type<graph_handle *>(arguments...));
		return UR_RESULT_SUCCESS;
	});
	FOLLOW(graphs, CommandBufferExp.pfnRetainExp, CommandBufferExp.pfnReleaseExp);
	WRAP(CommandBufferExp.pfnAppendNativeCommandExp, [](auto original, auto... arguments) {
		uses all;
		scoped_value recording(asked_for, &all);

		return perform(all, original, arguments...);
	});
	WRAP(Mem.pfnGetNativeHandle, [](auto original, auto handle, auto... rest) {
		if (asked_for)
			asked_for->push_back({ handle, updates });
		return original(handle, rest...);
	});
	WRAP(CommandBufferExp.pfnUpdateKernelLaunchExp,
	     [](auto original, auto handle, uint32_t count, auto *changes) {
		     check(original(handle, count, changes));

		     auto found = graphs.find(handle);
		     std::lock_guard<std::mutex> hold(lock);

		     for (uint32_t i = 0; i < count; i++)
			     update(*found, changes[i]);
		     return UR_RESULT_SUCCESS;
	     });
	WRAP(EnqueueExp.pfnCommandBufferExp,
	     [](auto original, auto queue, auto handle, auto... rest) {
		     uses all;

		     if (auto found = buffers.empty() ? nullptr : graphs.find(handle)) {
			     std::lock_guard<std::mutex> hold(lock);

			     all = found->fixed;
			     for (auto &[command, node] : found->updatable)
				     add_uses(all, node.arguments);
		     }
		     return perform(all, original, queue, handle, rest...);
	     });
}

inline void install()
{
	wrap_buffers();
	wrap_copies();
	wrap_mapping();
	wrap_kernels();
	wrap_graphs();
	WRAP(EnqueueExp.pfnNativeCommandExp, running_natively);
}

} // namespace urpack::buffer_migration
