// An out-of-order queue grows to 192 streams, and the source's barrier makes two driver calls for
// each. With this record it visits only those that were handed out since the barrier before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace urpack
{

class used_streams
{
	using streams = std::vector<const void *>;

	std::mutex lock;
	streams used, lent;
	std::vector<std::pair<std::thread::id, const void *>> latest;

	static void add(streams &sorted, const void *stream)
	{
		auto at = std::lower_bound(sorted.begin(), sorted.end(), stream);

		if (at == sorted.end() || *at != stream)
			sorted.insert(at, stream);
	}

	// One of 64 bits, by Fibonacci hashing.
	static uint64_t bit_of(const void *stream)
	{
		return uint64_t(1) << (uintptr_t(stream) * 0x9e3779b97f4a7c15 >> 58);
	}

	// Another thread may not yet have put its command into the stream that it got last, so that
	// one stays in use. This thread's last is the barrier's own, which follows all the others.
	streams take()
	{
		std::lock_guard<std::mutex> hold(lock);
		streams taken = std::exchange(used, lent);

		for (auto &entry : latest)
			add(used, entry.second);
		return taken;
	}

      public:
	void note(const void *stream)
	{
		std::lock_guard<std::mutex> hold(lock);
		std::thread::id self = std::this_thread::get_id();
		auto own = std::find_if(latest.begin(), latest.end(),
					[&](auto &entry) { return entry.first == self; });

		if (own == latest.end())
			latest.emplace_back(self, stream);
		else
			own->second = stream;
		add(used, stream);
	}

	// A program may use a native stream at any time, unless it got it inside a native command.
	template <class Stream> Stream lend(Stream stream, Stream of_native_command)
	{
		std::lock_guard<std::mutex> hold(lock);

		if (stream != of_native_command)
			add(lent, stream);
		return stream;
	}

	template <class Queue, class Visit> void visit(Queue *queue, Visit visit)
	{
		streams taken = take();
		uint64_t bits = 0; // spares most streams the search

		for (const void *stream : taken)
			bits |= bit_of(stream);
		queue->syncStreams([&](auto stream) {
			if (bits & bit_of(stream) &&
			    std::binary_search(taken.begin(), taken.end(), (const void *)stream))
				visit(stream);
		});
	}
};

} // namespace urpack
