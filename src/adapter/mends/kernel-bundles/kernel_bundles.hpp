// The source refuses a program for more than one GPU. These wrappers make one for each, and hand
// every operation the copy that is on its GPU.
#pragma once

#include <optional>

#include "adapter/mends/kernel-bundles/copies.hpp"
#include "adapter/shared/arguments.hpp"
#include "adapter/shared/devices.hpp"

namespace urpack::kernel_bundles
{

using graph_handle = ur_exp_command_buffer_handle_t;

inline auto &programs = *new side_table<ur_program_handle_t, program>;
inline auto &kernels = *new side_table<ur_kernel_handle_t, kernel>;
inline auto &graphs = *new side_table<graph_handle, ur_device_handle_t>;
// The GPU of the newest queue has started, so it makes a good home.
inline std::atomic<ur_device_handle_t> newest_gpu;

// ---- Making programs and kernels ----

inline ur_result_t hand_out(std::shared_ptr<program> made, ur_program_handle_t *handle)
{
	ur_device_handle_t newest = newest_gpu;

	made->home = program::has(made->devices, newest) ? newest : made->devices.front();
	*handle = made->on(made->home);
	below.Program.pfnRetain(*handle);
	programs.add(*handle, made);
	return UR_RESULT_SUCCESS;
}

inline constexpr auto create = [](auto original, ur_context_handle_t context, uint32_t count,
				  ur_device_handle_t *devices, size_t *sizes,
				  const uint8_t **binaries, auto *properties,
				  ur_program_handle_t *handle) {
	if (count < 2)
		return original(context, count, devices, sizes, binaries, properties, handle);

	auto made = std::make_shared<program>();

	made->context = context;
	made->devices.assign(devices, devices + count);
	for (uint32_t i = 0; i < count; i++) {
		if (made->copies.count(devices[i]))
			continue;
		check(original(context, 1, devices + i, sizes + i, binaries + i, properties,
			       handle));
		made->copies[devices[i]] = *handle;
	}
	return hand_out(made, handle);
};

inline constexpr auto build = [](auto original, auto context, auto handle, const char *options) {
	check(original(context, handle, options));
	if (auto found = programs.find(handle))
		found->note_build(options);
	return UR_RESULT_SUCCESS;
};

inline constexpr auto link = [](auto original, auto context, uint32_t count, auto *inputs,
				const char *options, ur_program_handle_t *handle) {
	std::vector<std::shared_ptr<program>> found;

	for (uint32_t i = 0; i < count; i++)
		if (auto input = programs.find(inputs[i]))
			found.push_back(input);
	if (!count || found.size() < count)
		return original(context, count, inputs, options, handle);

	auto made = std::make_shared<program>();

	*handle = nullptr;
	made->context = context;
	made->devices = found.front()->devices;
	made->linked_from = found;
	made->options = options ? options : "";
	return hand_out(made, handle);
};

// These answers have a word for each GPU.
inline ur_result_t answer_for_each(program &whole, ur_program_info_t what, size_t room, void *to,
				   size_t *needed)
{
	constexpr size_t word = sizeof(void *);
	char *next = static_cast<char *>(to);

	if (needed)
		*needed = whole.devices.size() * word;
	if (!to)
		return UR_RESULT_SUCCESS;
	if (room < whole.devices.size() * word)
		return UR_RESULT_ERROR_INVALID_SIZE;
	for (ur_device_handle_t device : whole.devices) {
		if (what == UR_PROGRAM_INFO_DEVICES)
			answer(device, word, next, nullptr);
		else
			check(below.Program.pfnGetInfo(whole.binary_on(device), what, word, next,
						       nullptr));
		next += word;
	}
	return UR_RESULT_SUCCESS;
}

inline void wrap_programs()
{
	WRAP(Program.pfnCreateWithBinary, create);
	WRAP(Program.pfnBuild, build);
	WRAP(Program.pfnCompile, build);
	WRAP(Program.pfnLink, link);
	WRAP(Program.pfnGetInfo, [](auto original, auto handle, auto what, auto... rest) {
		auto found = programs.find(handle);

		if (found && what == UR_PROGRAM_INFO_NUM_DEVICES)
			return answer(uint32_t(found->devices.size()), rest...);
		if (found && (what == UR_PROGRAM_INFO_DEVICES || what == UR_PROGRAM_INFO_BINARIES ||
			      what == UR_PROGRAM_INFO_BINARY_SIZES))
			return answer_for_each(*found, what, rest...);
		return original(handle, what, rest...);
	});
	WRAP(Kernel.pfnCreate, [](auto original, auto handle, const char *name, auto *made) {
		check(original(handle, name, made));
		if (auto found = programs.find(handle))
			kernels.add(*made, std::make_shared<kernel>(found, name, *made));
		return UR_RESULT_SUCCESS;
	});
	FOLLOW(programs, Program.pfnRetain, Program.pfnRelease);
	FOLLOW(kernels, Kernel.pfnRetain, Kernel.pfnRelease);
}

// ---- Arguments that are set apart from a launch, as they can be up to oneAPI 2026.1 ----

#if UR_HAS(ur_kernel_set_arg_value_params_t)
inline void wrap_arguments()
{
	constexpr auto keep_handle = [](auto original, auto handle, uint32_t index,
					auto *properties, auto value) {
		auto found = kernels.find(handle);

		if (!found)
			return original(handle, index, properties, value);

		auto kept = properties ? std::optional(*properties) : std::nullopt;

		return found->keep_argument(index, [=](ur_kernel_handle_t copy) {
			return original(copy, index, kept ? &*kept : nullptr, value);
		});
	};

	WRAP(Kernel.pfnSetArgMemObj, keep_handle);
	WRAP(Kernel.pfnSetArgPointer, keep_handle);
	WRAP(Kernel.pfnSetArgSampler, keep_handle);
	WRAP(Kernel.pfnSetArgLocal,
	     [](auto original, auto handle, uint32_t index, size_t size, auto *properties) {
		     auto found = kernels.find(handle);

		     if (!found)
			     return original(handle, index, size, properties);
		     return found->keep_argument(index, [=](ur_kernel_handle_t copy) {
			     return original(copy, index, size, nullptr);
		     });
	     });
	WRAP(Kernel.pfnSetArgValue, [](auto original, auto handle, uint32_t index, size_t size,
				       auto *properties, const void *value) {
		auto found = kernels.find(handle);

		if (!found || !value)
			return original(handle, index, size, properties, value);

		std::string bytes(static_cast<const char *>(value), size);

		return found->keep_argument(index, [=](ur_kernel_handle_t copy) {
			return original(copy, index, size, nullptr, bytes.data());
		});
	});
}
#else
inline void wrap_arguments()
{
}
#endif

// ---- Using them ----

template <class Argument> Argument copy_on(ur_device_handle_t, Argument argument)
{
	return argument;
}

inline ur_program_handle_t copy_on(ur_device_handle_t device, ur_program_handle_t handle)
{
	auto found = programs.find(handle);

	return found && device ? found->on(device) : handle;
}

inline ur_kernel_handle_t copy_on(ur_device_handle_t device, ur_kernel_handle_t handle)
{
	auto found = kernels.find(handle);

	return found && device ? found->on(device) : handle;
}

template <class... Arguments> ur_device_handle_t device_in(Arguments... arguments)
{
	if constexpr (has_argument<ur_queue_handle_t, Arguments...>)
		return device_of(argument_of_type<ur_queue_handle_t>(arguments...));
	else if constexpr (has_argument<graph_handle, Arguments...>)
		return *graphs.find(argument_of_type<graph_handle>(arguments...));
	else
		return argument_of_type<ur_device_handle_t>(arguments...);
}

inline constexpr auto on_its_gpu = [](auto original, auto... arguments) {
	if (programs.empty() && kernels.empty())
		return original(arguments...);

	ur_device_handle_t device = device_in(arguments...);

	return original(copy_on(device, arguments)...);
};

inline constexpr auto launch = [](auto original, auto target, auto handle, auto... rest) {
	if (kernels.empty())
		return original(target, handle, rest...);

	ur_device_handle_t device = device_in(target);
	ur_kernel_handle_t copy = copy_on(device, handle);

	if (auto found = kernels.find(handle))
		found->pass_arguments_to(copy);
	if constexpr (std::is_same_v<decltype(target), graph_handle>) {
		std::vector<ur_kernel_handle_t> alternatives;

		for (ur_kernel_handle_t other : list_in<ur_kernel_handle_t>(rest...))
			alternatives.push_back(copy_on(device, other));
		return call_with_list(list_of(alternatives), original, target, copy, rest...);
	} else {
		return original(target, copy, rest...);
	}
};

inline void wrap_graphs()
{
	WRAP(CommandBufferExp.pfnCreateExp,
	     [](auto original, auto context, auto device, auto *description, auto *graph) {
		     check(original(context, device, description, graph));
		     graphs.add(*graph, std::make_shared<ur_device_handle_t>(device));
		     return UR_RESULT_SUCCESS;
	     });
	FOLLOW(graphs, CommandBufferExp.pfnRetainExp, CommandBufferExp.pfnReleaseExp);
	WRAP(CommandBufferExp.pfnUpdateKernelLaunchExp,
	     [](auto original, auto graph, uint32_t count, auto *updates) {
		     if (kernels.empty())
			     return original(graph, count, updates);

		     std::vector<ur_exp_command_buffer_update_kernel_launch_desc_t> changed(
			     updates, updates + count);

		     for (auto &update : changed)
			     update.hNewKernel = copy_on(device_in(graph), update.hNewKernel);
		     return original(graph, count, changed.data());
	     });
}

inline void install()
{
	below = mended;
	WRAP(Queue.pfnCreate, [](auto original, auto context, auto device, auto... rest) {
		check(original(context, device, rest...));
		newest_gpu = device;
		return UR_RESULT_SUCCESS;
	});
	wrap_programs();
	wrap_arguments();
	wrap_graphs();
	wrap_launches(launch);
	WRAP(Enqueue.pfnDeviceGlobalVariableRead, on_its_gpu);
	WRAP(Enqueue.pfnDeviceGlobalVariableWrite, on_its_gpu);
	WRAP(Program.pfnGetFunctionPointer, on_its_gpu);
	WRAP(Program.pfnGetGlobalVariablePointer, on_its_gpu);
	WRAP(Kernel.pfnGetGroupInfo, on_its_gpu);
	WRAP(Kernel.pfnGetSubGroupInfo, on_its_gpu);
	WRAP(Kernel.pfnGetSuggestedLocalWorkSize, on_its_gpu);
#if UR_HAS(ur_kernel_get_suggested_local_work_size_with_args_params_t)
	WRAP(Kernel.pfnGetSuggestedLocalWorkSizeWithArgs, on_its_gpu);
#endif
#ifdef URPACK_TABLE_KernelExp
	WRAP(KernelExp.pfnSuggestMaxCooperativeGroupCountExp, on_its_gpu);
#else
	WRAP(Kernel.pfnSuggestMaxCooperativeGroupCount, on_its_gpu);
#endif
}

} // namespace urpack::kernel_bundles
