// Brings the bytes that a command uses to its GPU, by copies on the command's own queue.
#pragma once

#include <algorithm>

#include "adapter/mends/buffer-migration/content.hpp"
#include "adapter/shared/arguments.hpp"
#include "adapter/shared/devices.hpp"
#include "adapter/shared/side_table.hpp"

namespace urpack::buffer_migration
{

enum access {
	reads = 1, // or writes only some of the bytes
	writes = 2,
	updates = reads | writes
};

// What a command does to a buffer, by default to all of it.
struct use {
	ur_mem_handle_t buffer;
	access kind;
	size_t offset = 0, size = SIZE_MAX;
};

using uses = std::vector<use>;

// A buffer or sub-buffer, in a context of several GPUs.
struct buffer {
	std::shared_ptr<content> whole;
	size_t origin, size;
	std::map<void *, use> mapped_to_write;

	// The bytes of a use within the whole. The source refuses a use that goes beyond them.
	std::pair<size_t, size_t> bounds(const use &one) const
	{
		size_t begin = std::min(one.offset, size);

		return { origin + begin, origin + begin + std::min(one.size, size - begin) };
	}
};

inline auto &buffers = *new side_table<ur_mem_handle_t, buffer>;
// Guards the values in all of this mend's tables. It is never held while a command runs.
inline std::mutex lock;

inline char *memory_of(ur_mem_handle_t handle, ur_device_handle_t device)
{
	ur_native_handle_t memory;

	check(unmended.Mem.pfnGetNativeHandle(handle, device, &memory));
	return reinterpret_cast<char *>(memory);
}

// A command's own dependencies, and the moves that it must wait for.
struct wait_list {
	std::vector<ur_event_handle_t> events;
	std::vector<arrival> moves;

	explicit wait_list(list<const ur_event_handle_t> given) : events(given.begin(), given.end())
	{
	}

	wait_list &add(const arrival &move)
	{
		if (move && std::find(moves.begin(), moves.end(), move) == moves.end()) {
			moves.push_back(move);
			events.push_back(move.get());
		}
		return *this;
	}

	list<const ur_event_handle_t> all() const
	{
		return { events.empty() ? nullptr : events.data(), uint32_t(events.size()) };
	}
};

inline arrival copy(ur_queue_handle_t queue, void *to, const void *from, size_t size,
		    const wait_list &after)
{
	ur_event_handle_t event;

	check(mended.Enqueue.pfnUSMMemcpy(queue, false, to, from, size, after.all().count,
					  after.all().items, &event));
	return adopt(event);
}

// Gives what the command must wait for.
inline wait_list fetch(ur_queue_handle_t queue, const uses &all,
		       list<const ur_event_handle_t> dependencies)
{
	ur_device_handle_t device = device_of(queue);
	std::lock_guard<std::mutex> hold(lock);
	wait_list needed(dependencies);

	for (const use &one : all) {
		auto found = buffers.find(one.buffer);

		if (!found || !(one.kind & reads))
			continue;

		auto [begin, end] = found->bounds(one);

		found->whole->each(begin, end, [&](stretch &bytes, size_t start, size_t size) {
			if (bytes.is_on(device))
				return void(needed.add(bytes.pending_on(device)));

			char *to = memory_of(one.buffer, device) + (start - found->origin);
			char *from = memory_of(one.buffer, bytes.writer) + (start - found->origin);
			wait_list after(dependencies);

			after.add(bytes.pending_on(bytes.writer));

			// All GPUs share a buffer that lies in the host's memory.
			arrival move = to == from ? nullptr : copy(queue, to, from, size, after);

			needed.add(bytes.holders[device] = move);
		});
	}
	return needed;
}

inline void note_writes(ur_queue_handle_t queue, const uses &all)
{
	ur_device_handle_t device = device_of(queue);
	std::lock_guard<std::mutex> hold(lock);

	for (const use &one : all) {
		auto found = buffers.find(one.buffer);

		if (found && one.kind & writes) {
			auto [begin, end] = found->bounds(one);

			found->whole->note_write(begin, end, device);
		}
	}
}

// Submits a command that uses these buffers.
template <class Operation, class... Rest>
ur_result_t perform(const uses &all, Operation operation, ur_queue_handle_t queue, Rest... rest)
{
	if (buffers.empty() || all.empty())
		return operation(queue, rest...);

	wait_list needed = fetch(queue, all, list_in<const ur_event_handle_t>(rest...));

	check(call_with_list(needed.all(), operation, queue, rest...));
	note_writes(queue, all);
	return UR_RESULT_SUCCESS;
}

// Part of a read by the host, which takes each byte from a GPU that has it.
struct piece {
	const char *from;
	size_t size;
	arrival pending;
};

// Empty where the queue's own GPU has all the bytes, or the read is not valid.
inline std::vector<piece> scattered_pieces(ur_queue_handle_t queue, const use &read)
{
	auto found = buffers.find(read.buffer);

	if (!found)
		return {};

	ur_device_handle_t device = device_of(queue);
	std::lock_guard<std::mutex> hold(lock);
	auto [begin, end] = found->bounds(read);
	std::vector<piece> pieces;
	bool all_here = true;

	found->whole->each(begin, end, [&](stretch &bytes, size_t start, size_t size) {
		ur_device_handle_t holder = bytes.is_on(device) ? device : bytes.writer;

		all_here &= holder == device;
		pieces.push_back({ memory_of(read.buffer, holder) + (start - found->origin), size,
				   bytes.pending_on(holder) });
	});
	return all_here || end - begin != read.size ? std::vector<piece>() : pieces;
}

inline ur_result_t read_pieces(ur_queue_handle_t queue, const std::vector<piece> &pieces,
			       bool blocking, char *to, list<const ur_event_handle_t> dependencies,
			       ur_event_handle_t *event)
{
	arrival last;

	for (const piece &one : pieces) {
		last = copy(queue, to, one.from, one.size,
			    wait_list(dependencies).add(one.pending).add(last));
		to += one.size;
	}

	ur_event_handle_t done = last.get();

	if (blocking)
		check(mended.Event.pfnWait(1, &done));
	return event ? mended.Event.pfnRetain(*event = done) : UR_RESULT_SUCCESS;
}

} // namespace urpack::buffer_migration
