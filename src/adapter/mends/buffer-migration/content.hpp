// Where the newest bytes of a buffer are. A buffer has memory on each GPU that uses it, and its
// sub-buffers share that memory.
//
// Nothing here waits for a write. A command that needs its result already depends on it, and the
// move that fetches the result has the command's own dependencies.
#pragma once

#include <map>
#include <memory>

#include "adapter/shared/mend.hpp"

namespace urpack::buffer_migration
{

// The event of a move. It is null if there was none, or once it has ended.
using arrival = std::shared_ptr<ur_event_handle_t_>;

inline arrival adopt(ur_event_handle_t event)
{
	return { event, [](ur_event_handle_t last) { mended.Event.pfnRelease(last); } };
}

// Bytes that have the same history.
struct stretch {
	ur_device_handle_t writer = nullptr; // null while they are as the buffer was made
	std::map<ur_device_handle_t, arrival> holders; // the writer is one

	bool is_on(ur_device_handle_t device) const
	{
		return !writer || holders.count(device);
	}

	// The move to that GPU, if it is still under way.
	arrival pending_on(ur_device_handle_t device)
	{
		auto found = holders.find(device);

		if (found == holders.end() || !found->second)
			return nullptr;
		if (info<ur_event_status_t>(mended.Event.pfnGetInfo, found->second.get(),
					    UR_EVENT_INFO_COMMAND_EXECUTION_STATUS) ==
		    UR_EVENT_STATUS_COMPLETE)
			found->second = nullptr;
		return found->second;
	}
};

class content
{
      public:
	// Calls visit(stretch, its start, its size) for the bytes from `begin` to `end`.
	template <class Visit> void each(size_t begin, size_t end, Visit visit)
	{
		auto last = split(end);

		for (auto at = split(begin); at != last; ++at)
			visit(at->second, at->first, std::next(at)->first - at->first);
		join(begin, end);
	}

	// The writer's own arrival is kept. A command that only might write counts as a writer, and
	// a reader on another GPU need not depend on it.
	void note_write(size_t begin, size_t end, ur_device_handle_t device)
	{
		each(begin, end, [&](stretch &bytes, size_t, size_t) {
			bytes = { device, { { device, bytes.pending_on(device) } } };
		});
	}

      private:
	// By their starts. Each reaches to the next, and the last has no end.
	std::map<size_t, stretch> stretches{ { 0, {} } };

	std::map<size_t, stretch>::iterator split(size_t at)
	{
		return stretches.try_emplace(at, std::prev(stretches.upper_bound(at))->second)
			.first;
	}

	// Removes the borders, from `begin` to `end`, that divide equal stretches.
	void join(size_t begin, size_t end)
	{
		auto at = stretches.lower_bound(begin ? begin : 1);

		while (at != stretches.end() && at->first <= end) {
			const stretch &before = std::prev(at)->second;
			bool same = before.writer == at->second.writer &&
				    before.holders == at->second.holders;

			at = same ? stretches.erase(at) : std::next(at);
		}
	}
};

} // namespace urpack::buffer_migration
