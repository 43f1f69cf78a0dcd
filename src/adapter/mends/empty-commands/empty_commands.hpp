// The driver refuses these commands with a size of 0, which SYCL allows. Each becomes a command
// that has the same dependencies and event, and no work.
#pragma once

#include <tuple>

#include "adapter/shared/mend.hpp"

namespace urpack::empty_commands
{

inline ur_result_t do_nothing(ur_queue_handle_t queue, uint32_t count,
			      const ur_event_handle_t *dependencies, ur_event_handle_t *event)
{
	auto nothing = [](ur_queue_handle_t, void *) {};

	return mended.EnqueueExp.pfnNativeCommandExp(queue, nothing, nullptr, 0, nullptr, nullptr,
						     count, dependencies, event);
}

inline bool is_empty(size_t size)
{
	return !size;
}

inline bool is_empty(ur_rect_region_t region)
{
	return !region.width || !region.height || !region.depth;
}

// Every operation that adds a node ends with the same seven parameters. The source makes an empty
// node of a prefetch.
template <class All, size_t... index>
ur_result_t append_nothing(const All &arguments, std::index_sequence<index...>)
{
	constexpr size_t first = std::tuple_size_v<All> - sizeof...(index);

	return unmended.CommandBufferExp.pfnAppendUSMPrefetchExp(
		std::get<0>(arguments), nullptr, 0, 0, std::get<first + index>(arguments)...);
}

// The wrapper for an operation whose size or region is the argument at that position.
template <size_t position> struct size_at {
	template <class Original, class... Arguments>
	ur_result_t operator()(Original original, Arguments... arguments) const
	{
		auto all = std::tie(arguments...);

		if (is_empty(std::get<position>(all)))
			return append_nothing(all, std::make_index_sequence<7>());
		return original(arguments...);
	}
};

inline void install()
{
	WRAP(Enqueue.pfnUSMPrefetch,
	     [](auto original, auto queue, auto *memory, size_t size, auto flags, auto... rest) {
		     return size ? original(queue, memory, size, flags, rest...)
				 : do_nothing(queue, rest...);
	     });
	WRAP(Enqueue.pfnUSMAdvise,
	     [](auto original, auto queue, auto *memory, size_t size, auto advice, auto *event) {
		     return size ? original(queue, memory, size, advice, event)
				 : do_nothing(queue, 0, nullptr, event);
	     });
	WRAP(CommandBufferExp.pfnAppendUSMMemcpyExp, size_at<3>());
	WRAP(CommandBufferExp.pfnAppendUSMFillExp, size_at<4>());
	WRAP(CommandBufferExp.pfnAppendMemBufferReadExp, size_at<3>());
	WRAP(CommandBufferExp.pfnAppendMemBufferWriteExp, size_at<3>());
	WRAP(CommandBufferExp.pfnAppendMemBufferCopyExp, size_at<5>());
	WRAP(CommandBufferExp.pfnAppendMemBufferFillExp, size_at<5>());
	WRAP(CommandBufferExp.pfnAppendMemBufferReadRectExp, size_at<4>());
	WRAP(CommandBufferExp.pfnAppendMemBufferWriteRectExp, size_at<4>());
	WRAP(CommandBufferExp.pfnAppendMemBufferCopyRectExp, size_at<5>());
}

} // namespace urpack::empty_commands
