// Our own queues and events, for CUDA and HIP. The rules:
//
// 1. A wait, and a barrier with no list, cover every command whose submission had returned, and
//    every stream that was lent to the program. A command is counted only after its last call of
//    the driver, and a wait reads that count before it asks the driver.
// 2. Nothing counts as done before the driver has said so.
// 3. A dependency is skipped only if it is done, or earlier in the same stream.
// 4. Commands follow the last barrier, and so does each barrier.
// 5. An in-order queue is one stream, and chooses it with no lock. An out-of-order queue gives
//    independent commands different streams. That choice affects only speed.
// 6. The driver's events are reused, except one whose native handle was given out.
// 7. No lock of a queue is held while the host waits for the GPU.
//
// The source still makes each command's own driver call. For that, each stream has an in-order
// queue of the source's, which is never given a dependency, asked for an event or waited for. So
// none of the source's bookkeeping is relied on, and none of its text is edited.
#pragma once

#include "adapter/queue/clock.hpp"
#include "adapter/queue/streams.hpp"

namespace urpack::queue
{

// What queues and events have in common. Each holds its context.
struct handle {
	// From oneAPI 2025.3, the loader finds an adapter's tables through a handle's first word.
	void *tables;
	const ur_context_handle_t context;
	std::atomic<uint32_t> references{ 1 };
};

inline void *tables_of(ur_context_handle_t context)
{
	void *tables;

	__builtin_memcpy(&tables, static_cast<void *>(context), sizeof(tables));
	return tables;
}

struct command_queue : handle {
	const ur_device_handle_t device;
	const ur_queue_flags_t flags;
	const bool has_peers; // whether the context has other GPUs
	const gpu on;
	gpu_clock &clock;
	marker_pool untimed{ false }, timed{ true };
	stream_set streams;

	command_queue(ur_context_handle_t context, ur_device_handle_t device,
		      ur_queue_flags_t flags, bool has_peers)
	    : handle{ tables_of(context), context }, device(device), flags(flags),
	      has_peers(has_peers), on(device), clock(gpu_clock::of(device)),
	      streams(context, device, flags, untimed)
	{
	}

	static command_queue &of(ur_queue_handle_t queue)
	{
		return *reinterpret_cast<command_queue *>(queue);
	}

	ur_queue_handle_t as_handle()
	{
		return reinterpret_cast<ur_queue_handle_t>(this);
	}

	// The context is released last, and was retained by whoever made the queue.
	void release()
	{
		ur_context_handle_t held = context;

		if (--references)
			return;
		delete this;
		unmended.Context.pfnRelease(held);
	}
};

struct command_event : handle {
	const ur_command_t type;
	command_queue *const queue = nullptr; // which it holds
	// Or else it stands for an event that the source made, from a native one or in a graph.
	const ur_event_handle_t source_event = nullptr;
	driver::event native = nullptr;

	shared_marker start, end; // `start` only with profiling; it is `end` if there is no work
	position place;
	count submitted = 0; // of its stream, at some time after this command was counted
	std::atomic<bool> was_seen_done{ false };
	nanoseconds submit_time = 0;
	std::atomic<nanoseconds> start_time{ 0 }, end_time{ 0 };

	// The queue's GPU must be current.
	command_event(command_queue &owner, ur_command_t type, bool has_work)
	    : handle{ owner.tables, owner.context }, type(type), queue(&owner)
	{
		bool is_timestamp = type == UR_COMMAND_TIMESTAMP_RECORDING_EXP;
		bool is_timed = is_timestamp || owner.flags & UR_QUEUE_FLAG_PROFILING_ENABLE;

		end = std::make_shared<marker>(is_timed ? owner.timed : owner.untimed);
		native = end->native;
		if (is_timed) {
			// libsycl asks for no other submit time, unless it has just read the clock.
			submit_time = owner.clock.now(is_timestamp ? gpu_clock::RECENT
								   : gpu_clock::ESTIMATE);
			start = has_work ? std::make_shared<marker>(owner.timed) : end;
		}
		owner.references++;
	}

	command_event(ur_event_handle_t made, ur_context_handle_t context, driver::event native)
	    : handle{ tables_of(context), context }, type(UR_COMMAND_EVENTS_WAIT),
	      source_event(made), native(native)
	{
	}

	~command_event()
	{
		start = end = nullptr; // while their pool lives
		if (queue)
			queue->release();
		else
			unmended.Event.pfnRelease(source_event);
	}

	static command_event &of(ur_event_handle_t event)
	{
		return *reinterpret_cast<command_event *>(event);
	}

	ur_event_handle_t as_handle()
	{
		return reinterpret_cast<ur_event_handle_t>(this);
	}

	// Never for the source's events, which a program or a graph may record again.
	bool is_known_done() const
	{
		return queue && (was_seen_done || place.on->has_finished(submitted));
	}

	bool is_done()
	{
		if (is_known_done())
			return true;
		if (!is_ready(DRIVER(EventQuery)(native)))
			return false;
		note_done();
		return true;
	}

	void wait()
	{
		if (is_known_done())
			return;
		if (queue)
			queue->on.enter();
		CHECK_DRIVER(DRIVER(EventSynchronize)(native));
		note_done();
	}

	driver::event lend()
	{
		if (end)
			end->never_reuse();
		return native;
	}

	// These wait until the command has started, or ended. A time never changes once it is told.
	nanoseconds started()
	{
		return settle(start_time, start, submit_time);
	}

	nanoseconds ended()
	{
		return start == end ? started() : settle(end_time, end, started());
	}

      private:
	void note_done()
	{
		if (queue && !was_seen_done.exchange(true))
			queue->streams.note_idle(place);
	}

	nanoseconds settle(std::atomic<nanoseconds> &time, const shared_marker &point,
			   nanoseconds earliest)
	{
		nanoseconds unknown = 0;

		if (!time)
			time.compare_exchange_strong(
				unknown, std::max(earliest, queue->clock.time_of(point)));
		return time;
	}
};

class wait_list
{
      public:
	wait_list(uint32_t length = 0, const ur_event_handle_t *events = nullptr)
	    : length(events ? length : 0), events(events)
	{
	}

	size_t size() const
	{
		return length;
	}

	bool empty() const
	{
		return !length;
	}

	command_event &operator[](size_t index) const
	{
		if (!events[index])
			throw UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST;
		return command_event::of(events[index]);
	}

	position position_in(const stream_set &streams, size_t index) const
	{
		const command_event &event = (*this)[index];

		return event.queue && &event.queue->streams == &streams ? event.place : position{};
	}

	void hold_up(const stream &waiting) const
	{
		for (size_t i = 0; i < length; i++) {
			const command_event &event = (*this)[i];

			if (event.place.on != &waiting && !event.is_known_done())
				waiting.wait_for(event.native);
		}
	}

      private:
	uint32_t length;
	const ur_event_handle_t *events;
};

struct command {
	ur_command_t type;
	purpose group;
	wait_list dependencies;
	ur_event_handle_t *event; // null if none is wanted
	bool blocks = false;
};

// The event is made before any work is given, so that a failure to make it leaves nothing running.
inline std::unique_ptr<command_event> begin(command_queue &queue, const command &given,
					    bool has_work)
{
	queue.on.enter();
	if (!given.event)
		return nullptr;
	return std::make_unique<command_event>(queue, given.type, has_work);
}

inline void conclude(command_queue &queue, const command &given, position place,
		     std::unique_ptr<command_event> event)
{
	if (event) {
		event->place = place;
		event->submitted = place.on->submitted;
	}
	if (given.blocks)
		queue.streams.finish(*place.on);
	if (event)
		*given.event = event.release()->as_handle();
}

// `work` gets a stream that waits for the dependencies. It is nullptr for a command with no work.
template <class Work> void submit(command_queue &queue, const command &given, Work work)
{
	constexpr bool has_work = !std::is_null_pointer_v<Work>;
	std::unique_ptr<command_event> event = begin(queue, given, has_work);
	position place = queue.streams.take(given.group, given.dependencies);

	{
		submission counted{ *place.on };

		given.dependencies.hold_up(*place.on);
		if constexpr (has_work) {
			if (event && event->start)
				event->start->record(place.on->native);
			work(*place.on);
		}
		if (event)
			event->end->record(place.on->native);
	}
	conclude(queue, given, place, std::move(event));
}

inline void submit_barrier(command_queue &queue, const command &given)
{
	if (queue.streams.is_in_order())
		return submit(queue, given, nullptr);

	std::unique_ptr<command_event> event = begin(queue, given, false);
	position place = queue.streams.barrier(
		given.dependencies, [&](stream &own) { given.dependencies.hold_up(own); },
		event ? event->end : std::make_shared<marker>(queue.untimed));

	conclude(queue, given, place, std::move(event));
}

} // namespace urpack::queue
