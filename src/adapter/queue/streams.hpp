// The streams of one queue: which one a command gets, and what waits and barriers visit.
// queue.hpp has the rules.
#pragma once

#include <optional>
#include <thread>

#include "adapter/queue/marker.hpp"

namespace urpack::queue
{

// Counts are compared by their difference, so passing their limit is harmless. They start just
// below it, so that every test and every program passes it.
using count = uint64_t;
constexpr count first_count = count(0) - 4;

inline bool is_beyond(count one, count other)
{
	return int64_t(one - other) > 0;
}

// Copies have streams of their own, so that they do not queue up behind kernels.
enum purpose {
	FOR_KERNELS,
	FOR_COPIES,
	FOR_LENDING,
	PURPOSES
};

struct stream {
	driver::stream native = nullptr;
	ur_queue_handle_t source_queue = nullptr; // in order, and on this stream alone
	purpose group = FOR_KERNELS;
	stream *next = nullptr;

	// A command is counted after its last call of the driver, even if it failed.
	std::atomic<count> submitted{ first_count };
	// What `submitted` was before a wait that the driver has since ended.
	std::atomic<count> finished{ first_count };
	// The program has the native stream, and may put work into it at any time.
	std::atomic<bool> is_lent{ false };

	// The rest serves out-of-order queues, under their lock.
	count joined = first_count; // what `submitted` was before a barrier waited for this stream
	count barriers_followed = first_count;
	count turn = first_count; // how many commands were given this stream
	count idle_turn = first_count; // equals `turn` if a new command would wait for nothing here
	bool is_listed_idle = false;
	std::thread::id borrower;

	bool has_finished(count commands) const
	{
		return !is_beyond(commands, finished);
	}

	bool may_be_running(count commands) const
	{
		return is_lent || !has_finished(commands);
	}

	void wait_for(driver::event marker) const
	{
		CHECK_DRIVER(DRIVER(StreamWaitEvent)(native, marker, 0));
	}
};

// Where a command is.
struct position {
	stream *on = nullptr;
	count turn = 0;

	bool is_last() const
	{
		return on && on->turn == turn;
	}
};

// Counts a command as submitted at the end of the block.
struct submission {
	stream &on;

	~submission()
	{
		on.submitted++;
	}
};

// The queue's GPU must be current for all but the destructor and note_idle().
class stream_set
{
      public:
	stream_set(ur_context_handle_t context, ur_device_handle_t device, ur_queue_flags_t flags,
		   marker_pool &markers)
	    : context(context), device(device), flags(flags), markers(markers)
	{
	}

	// The source waits for each stream that it owns, and destroys it.
	~stream_set()
	{
		for (auto &group : groups)
			for (auto &each : group.all)
				unmended.Queue.pfnRelease(each->source_queue);
	}

	bool is_in_order() const
	{
		return !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	}

	// For a stream of the program's, or else under the lock.
	stream &adopt(driver::stream native, bool owned, purpose group)
	{
		ur_queue_native_properties_t properties = {
			UR_STRUCTURE_TYPE_QUEUE_NATIVE_PROPERTIES, nullptr, owned
		};
		auto made = std::make_unique<stream>();

		groups[group].all.reserve(most[group]);
		if (native || !owned)
			check(unmended.Queue.pfnCreateWithNativeHandle(ur_native_handle_t(native),
								       context, device, &properties,
								       &made->source_queue));
		else // as create_stream() gives at exit
			check(unmended.Queue.pfnCreate(context, device, nullptr,
						       &made->source_queue));
		made->native = native;
		made->group = group;
		made->next = newest;
		newest = made.get();
		return *groups[group].all.emplace_back(std::move(made));
	}

	stream &any()
	{
		if (stream *found = newest)
			return *found;

		std::lock_guard<std::mutex> hold(lock);
		stream &made = choose(FOR_KERNELS);

		list_as_idle({ &made, made.turn });
		return made;
	}

	// A stream that follows the last barrier. `dependencies` yields positions in this set.
	template <class Positions> position take(purpose group, const Positions &dependencies)
	{
		if (is_in_order())
			return { newest };

		std::lock_guard<std::mutex> hold(lock);
		stream &chosen = choose_after(dependencies, group);

		follow_barrier(chosen);
		return give_turn(chosen);
	}

	stream &lend()
	{
		std::lock_guard<std::mutex> hold(lock);
		stream &chosen = is_in_order() ? *newest : choose_to_lend();

		follow_barrier(chosen);
		chosen.is_lent = true;
		return chosen;
	}

	// For an out-of-order queue. Later commands follow `end`, which is recorded after `wait`
	// has made the barrier's stream wait for the dependencies. With none, it waits for all
	// streams.
	template <class Positions, class Wait>
	position barrier(const Positions &dependencies, Wait wait, shared_marker end)
	{
		std::lock_guard<std::mutex> hold(lock);
		bool joins_all = dependencies.empty();
		stream &own =
			joins_all && latest ? *latest : choose_after(dependencies, FOR_KERNELS);
		position place = give_turn(own);
		submission counted{ own };

		follow_barrier(own);
		if (joins_all)
			join_all(own);
		wait(own);
		end->record(own.native);
		last_barrier = { std::move(end), place };
		own.barriers_followed = ++barriers;
		for (auto &lent : groups[FOR_LENDING].all)
			follow_barrier(*lent);
		return place;
	}

	void finish(stream &one)
	{
		count commands = one.submitted;

		if (!one.may_be_running(commands))
			return;
		CHECK_DRIVER(DRIVER(StreamSynchronize)(one.native));
		for (count known = one.finished; is_beyond(commands, known);)
			if (one.finished.compare_exchange_weak(known, commands))
				break;
		note_idle({ &one, commands });
	}

	void finish_all()
	{
		for (stream *each = newest; each; each = each->next)
			finish(*each);
	}

	bool are_empty() const
	{
		for (stream *each = newest; each; each = each->next)
			if (each->may_be_running(each->submitted) &&
			    !is_ready(DRIVER(StreamQuery)(each->native)))
				return false;
		return true;
	}

	// The command there has ended. This guides the choice of streams, and no wait relies on it.
	void note_idle(position place)
	{
		if (is_in_order())
			return;

		std::lock_guard<std::mutex> hold(lock);

		list_as_idle(place);
	}

      private:
	// A GPU runs at most 128 kernels at once. Every wait and barrier visits each lent stream.
	static constexpr size_t most[PURPOSES] = { 128, 64, 8 };

	const ur_context_handle_t context;
	const ur_device_handle_t device;
	const ur_queue_flags_t flags;
	marker_pool &markers;
	std::atomic<stream *> newest{}; // the head of a list that only grows, and needs no lock

	std::mutex lock; // never held while the host waits for the GPU, or while the source runs
	struct {
		std::vector<std::unique_ptr<stream>> all;
		std::vector<stream *> idle;
		size_t next = 0;
	} groups[PURPOSES];
	stream *latest = nullptr;
	count barriers = first_count;
	struct {
		shared_marker end;
		position place;
	} last_barrier;
	std::optional<marker> joint;

	position give_turn(stream &chosen)
	{
		latest = &chosen;
		return { &chosen, ++chosen.turn };
	}

	void list_as_idle(position place)
	{
		stream &idle = *place.on;

		if (!place.is_last() || idle.group == FOR_LENDING)
			return;
		idle.idle_turn = idle.turn;
		if (!idle.is_listed_idle)
			groups[idle.group].idle.push_back(&idle);
		idle.is_listed_idle = true;
	}

	// An idle stream, else a new one, else each in turn.
	stream &choose(purpose wanted)
	{
		auto &group = groups[wanted];

		while (!group.idle.empty()) {
			stream &listed = *group.idle.back();

			group.idle.pop_back();
			listed.is_listed_idle = false;
			if (listed.idle_turn == listed.turn)
				return listed;
		}
		if (group.all.size() < most[wanted])
			return adopt(create_stream(flags), true, wanted);
		group.next = (group.next + 1) % group.all.size();
		return *group.all[group.next];
	}

	// A thread that asks again gets the same stream, so its library calls stay in order.
	stream &choose_to_lend()
	{
		for (auto &lent : groups[FOR_LENDING].all)
			if (lent->borrower == std::this_thread::get_id())
				return *lent;

		stream &chosen = choose(FOR_LENDING);

		chosen.borrower = std::this_thread::get_id();
		return chosen;
	}

	// Directly behind what it must follow anyway, a command needs no marker to wait for.
	template <class Positions>
	stream &choose_after(const Positions &dependencies, purpose group)
	{
		for (size_t i = 0; i < dependencies.size(); i++)
			if (position place = dependencies.position_in(*this, i); place.is_last())
				return *place.on;
		return last_barrier.place.is_last() ? *last_barrier.place.on : choose(group);
	}

	void follow_barrier(stream &one)
	{
		if (one.barriers_followed != barriers)
			one.wait_for(last_barrier.end->native);
		one.barriers_followed = barriers;
	}

	// What an earlier barrier has joined is covered, since each barrier follows the one before.
	void join_all(stream &own)
	{
		for (stream *other = newest; other; other = other->next) {
			count commands = other->submitted;
			bool is_joined = commands == other->joined && !other->is_lent;

			if (other == &own || is_joined || !other->may_be_running(commands))
				continue;
			if (!joint)
				joint.emplace(markers);
			joint->record(other->native);
			own.wait_for(joint->native);
			other->joined = commands;
			list_as_idle({ other, commands });
		}
	}
};

} // namespace urpack::queue
