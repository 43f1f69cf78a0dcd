// Finds an operation's arguments by their types, so that one wrapper serves operations whose
// parameters differ, among themselves or from release to release.
#pragma once

#include <tuple>
#include <vector>

#include "adapter/shared/mend.hpp"

namespace urpack
{

template <class Wanted, class... Arguments>
constexpr bool has_argument = (std::is_same_v<Wanted, Arguments> || ...);

template <class Wanted, class First, class... Rest> constexpr size_t position_of()
{
	if constexpr (std::is_same_v<Wanted, First>)
		return 0;
	else
		return 1 + position_of<Wanted, Rest...>();
}

// The first argument of that type.
template <class Wanted, class... Arguments> Wanted argument_of_type(Arguments... arguments)
{
	return std::get<position_of<Wanted, Arguments...>()>(std::tie(arguments...));
}

template <class Item> struct list {
	Item *items;
	uint32_t count;

	Item *begin() const
	{
		return items;
	}
	Item *end() const
	{
		return items ? items + count : nullptr;
	}
};

template <class Item> list<Item> list_of(std::vector<Item> &items)
{
	return { items.data(), uint32_t(items.size()) };
}

// The interface passes a list as its length, followed by a pointer to its items.
template <class Item, class... Arguments> list<Item> list_in(Arguments... arguments)
{
	constexpr size_t at = position_of<Item *, Arguments...>();
	auto all = std::tie(arguments...);

	return { std::get<at>(all), std::get<at - 1>(all) };
}

// Calls the operation with `items` in the place of its list of that type.
template <class Item, class Operation, class... Arguments>
ur_result_t call_with_list(list<Item> items, Operation operation, Arguments... arguments)
{
	constexpr size_t at = position_of<Item *, Arguments...>();
	auto all = std::tie(arguments...);

	std::get<at>(all) = items.count ? items.items : nullptr;
	std::get<at - 1>(all) = items.count;
	return operation(arguments...);
}

// Wraps each operation that launches a kernel, or adds one to a graph. They all begin with the
// queue or graph, the kernel, the number of dimensions, and the offset, range and work-group.
template <class Function> void wrap_launches(Function function)
{
#define WRAP_LAUNCH(slot)                                                                          \
	if (mended.slot)                                                                           \
	WRAP(slot, function)

	WRAP_LAUNCH(CommandBufferExp.pfnAppendKernelLaunchExp);
#if UR_HAS(ur_enqueue_kernel_launch_params_t)
	WRAP_LAUNCH(Enqueue.pfnKernelLaunch);
#endif
#if UR_HAS(ur_enqueue_cooperative_kernel_launch_exp_params_t)
	WRAP_LAUNCH(EnqueueExp.pfnCooperativeKernelLaunchExp);
	WRAP_LAUNCH(EnqueueExp.pfnKernelLaunchCustomExp);
#endif
#if UR_HAS(ur_enqueue_kernel_launch_with_args_exp_params_t)
	WRAP_LAUNCH(EnqueueExp.pfnKernelLaunchWithArgsExp);
#endif
#if UR_HAS(ur_command_buffer_append_kernel_launch_with_args_exp_params_t)
	WRAP_LAUNCH(CommandBufferExp.pfnAppendKernelLaunchWithArgsExp);
#endif
#undef WRAP_LAUNCH
}

} // namespace urpack
