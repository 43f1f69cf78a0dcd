// The source must never see our queues and events, nor the program its. So every slot of the tables
// whose signature has either is wrapped here, by its types, and a slot that a later release adds
// cannot be missed.
#pragma once

#include <utility>

#include "adapter/queue/queue.hpp"

namespace urpack::queue
{

struct command_kind {
	ur_command_t type = UR_COMMAND_KERNEL_LAUNCH;
	purpose group = FOR_KERNELS; // a copy's one `bool` says whether it blocks
};

// By the address of a slot of `mended`.
using command_kinds = std::map<const void *, command_kind>;

// Events of the source's that stand for ours, to the end of the block.
class source_events
{
      public:
	source_events() = default;
	source_events(const source_events &) = delete;

	~source_events()
	{
		for (ur_event_handle_t event : events)
			if (event)
				unmended.Event.pfnRelease(event);
	}

	ur_event_handle_t &add()
	{
		return events.emplace_back();
	}

	ur_event_handle_t add(driver::event native, ur_context_handle_t context)
	{
		check(unmended.Event.pfnCreateWithNativeHandle(ur_native_handle_t(native), context,
							       nullptr, &add()));
		return events.back();
	}

	// A graph keeps the native event, so that counts as giving it out.
	ur_event_handle_t add(command_event &ours)
	{
		if (!ours.source_event)
			return add(ours.lend(), ours.context);
		check(unmended.Event.pfnRetain(ours.source_event));
		return add() = ours.source_event;
	}

	ur_event_handle_t *list()
	{
		return events.data();
	}

      private:
	std::vector<ur_event_handle_t> events;
};

inline driver::event native_of(ur_event_handle_t source_event)
{
	ur_native_handle_t native = 0;

	check(unmended.Event.pfnGetNativeHandle(source_event, &native));
	return driver::event(native);
}

inline ur_event_handle_t adopt(ur_event_handle_t made)
{
	auto context =
		info<ur_context_handle_t>(unmended.Event.pfnGetInfo, made, UR_EVENT_INFO_CONTEXT);

	return (new command_event(made, context, native_of(made)))->as_handle();
}

// With several GPUs, the source moves these to the queue that last wrote the buffer.
inline bool may_change_queue(ur_command_t type)
{
	return type == UR_COMMAND_MEM_BUFFER_READ || type == UR_COMMAND_MEM_BUFFER_READ_RECT ||
	       type == UR_COMMAND_MEM_IMAGE_READ || type == UR_COMMAND_MEM_BUFFER_MAP;
}

// oneAPI 2025.2 tells of a hint that it ignores by this result, and libsycl then goes on.
inline bool is_only_a_warning(ur_result_t result, ur_command_t type)
{
	return result == UR_RESULT_ERROR_ADAPTER_SPECIFIC &&
	       (type == UR_COMMAND_USM_PREFETCH || type == UR_COMMAND_USM_ADVISE);
}

// The arguments that may differ between the program's call and the source's. A slot has at most one
// of each type, and the length of a wait list comes just before it.
struct handle_arguments {
	ur_queue_handle_t queue;
	ur_event_handle_t event;
	uint32_t length;
	const ur_event_handle_t *list;
	ur_event_handle_t *made;
	bool flag;
};

// Calls the source with these, and with the other arguments as they were given.
struct source_call {
	const void *closure;
	ur_result_t (*function)(const void *closure, const handle_arguments &);

	ur_result_t operator()(const handle_arguments &its) const
	{
		return function(closure, its);
	}
};

// Whichever stream the source uses follows ours, and ours then follows it.
inline void call_on_any_stream(command_queue &queue, stream &own, const source_call &call)
{
	marker before(queue.untimed);
	source_events events;

	before.record(own.native);

	ur_event_handle_t dependency = events.add(before.native, queue.context);
	ur_event_handle_t &done = events.add();

	check(call({ own.source_queue, nullptr, 1, &dependency, &done }));
	queue.on.enter();
	own.wait_for(native_of(done));
}

inline ur_result_t run_command(command_kind kind, const handle_arguments &given,
			       const source_call &call)
{
	command_queue &queue = command_queue::of(given.queue);
	bool blocks = kind.group == FOR_COPIES && given.flag;
	ur_result_t result = UR_RESULT_SUCCESS;

	submit(queue, { kind.type, kind.group, { given.length, given.list }, given.made, blocks },
	       [&](stream &on) {
		       if (queue.has_peers && may_change_queue(kind.type))
			       return call_on_any_stream(queue, on, call);
		       result = call({ on.source_queue, {}, {}, {}, {}, given.flag && !blocks });
		       if (!is_only_a_warning(result, kind.type))
			       check(result);
		       if (queue.has_peers)
			       queue.on.enter();
	       });
	return result;
}

// A question about a kernel suits any stream. An operation on the queue itself, such as capturing a
// graph, would reach only one of an out-of-order queue's streams.
inline ur_result_t run_on_queue(bool is_about_queue, handle_arguments given,
				const source_call &call)
{
	command_queue &queue = command_queue::of(given.queue);

	if (is_about_queue && !queue.streams.is_in_order())
		return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
	queue.on.enter();
	given.queue = queue.streams.any().source_queue;
	return call(given);
}

inline ur_result_t run_on_events(const handle_arguments &given, const source_call &call)
{
	source_events listed, single;
	wait_list dependencies(given.length, given.list);
	ur_event_handle_t made = nullptr;

	for (size_t i = 0; i < dependencies.size(); i++)
		listed.add(dependencies[i]);
	check(call({ nullptr, given.event ? single.add(command_event::of(given.event)) : nullptr,
		     given.length, listed.list(), given.made ? &made : nullptr, given.flag }));
	if (made)
		*given.made = adopt(made);
	return UR_RESULT_SUCCESS;
}

// The member that holds an argument of this type, or else the argument itself.
template <bool is_length, class Type, class Handles> auto &member_for(Type &given, Handles &all)
{
	if constexpr (is_length)
		return all.length;
	else if constexpr (std::is_same_v<Type, ur_queue_handle_t>)
		return all.queue;
	else if constexpr (std::is_same_v<Type, ur_event_handle_t>)
		return all.event;
	else if constexpr (std::is_same_v<Type, const ur_event_handle_t *>)
		return all.list;
	else if constexpr (std::is_same_v<Type, ur_event_handle_t *>)
		return all.made;
	else if constexpr (std::is_same_v<Type, bool>)
		return all.flag;
	else
		return given;
}

template <class... Types> struct signature {
	// The number of arguments, if none has that type.
	template <class Type> static constexpr size_t index_of()
	{
		constexpr bool matches[] = { std::is_same_v<Type, Types>..., true };
		size_t index = 0;

		while (!matches[index])
			index++;
		return index;
	}

	template <class Type> static constexpr bool has = index_of<Type>() < sizeof...(Types);

	static constexpr size_t list_index = index_of<const ur_event_handle_t *>();
	static constexpr bool has_list = has<const ur_event_handle_t *>;
	static constexpr bool has_queue = has<ur_queue_handle_t>;
	static constexpr bool gives_event = has<ur_event_handle_t *>;
	static constexpr bool has_handles =
		has_queue || has_list || gives_event || has<ur_event_handle_t>;

	template <size_t... index>
	static ur_result_t run(std::index_sequence<index...>, command_kind kind,
			       ur_result_t (*source)(Types...), Types... given)
	{
		handle_arguments ours{};
		auto call_source = [&](const handle_arguments &its) {
			return source(
				member_for<(has_list && index + 1 == list_index)>(given, its)...);
		};
		source_call call = { &call_source,
				     [](const void *closure, const handle_arguments &its) {
					     return (*static_cast<const decltype(call_source) *>(
						     closure))(its);
				     } };

		((member_for<(has_list && index + 1 == list_index)>(given, ours) = given), ...);
		if (has_queue && gives_event)
			return run_command(kind, ours, call);
		if (has_queue)
			return run_on_queue(index_of<ur_queue_handle_t>() == 0, ours, call);
		return run_on_events(ours, call);
	}
};

// C++ cannot list a struct's members. But when a table is initialised from a list of these, each is
// converted to the type of its slot.
template <class Table, size_t index> struct slot_visitor {
	Table &table;
	const command_kinds &kinds;

	template <class Function> operator Function *() const
	{
		char *slot = reinterpret_cast<char *>(&table) + index * sizeof(Function *);

		return wrapped(*reinterpret_cast<Function **>(slot));
	}

	template <class... Types> auto wrapped(ur_result_t (*&slot)(Types...)) const
	{
		if constexpr (signature<Types...>::has_handles) {
			static const command_kind kind =
				kinds.count(&slot) ? kinds.at(&slot) : command_kind{};

			if (slot)
				wrap<0>(slot, [](auto source, Types... given) {
					return signature<Types...>::run(
						std::index_sequence_for<Types...>(), kind, source,
						given...);
				});
		}
		return slot;
	}
};

template <class Table, size_t... index>
void wrap_slots(Table &table, const command_kinds &kinds, std::index_sequence<index...>)
{
	table = Table{ slot_visitor<Table, index>{ table, kinds }... };
}

template <class Table> void wrap_table(Table &table, const command_kinds &kinds)
{
	wrap_slots(table, kinds, std::make_index_sequence<sizeof(Table) / sizeof(void *)>());
}

} // namespace urpack::queue
