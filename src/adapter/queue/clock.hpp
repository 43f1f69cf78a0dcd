// A GPU's clock, in nanoseconds. The driver gives only the time between two markers, as a float of
// milliseconds, which has steps of 250 microseconds after an hour. So a marker is measured from an
// anchor: a nearby marker whose own time is kept in whole nanoseconds.
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>

#include "adapter/queue/marker.hpp"

namespace urpack::queue
{

using nanoseconds = int64_t;

class timeline
{
      public:
	// The marker must be complete. One that has no anchor near it becomes one. Its own time may
	// be off by the float's step, but the markers around it are then off by the same, and their
	// differences are exact.
	nanoseconds measure(const shared_marker &point)
	{
		if (anchors.empty())
			return add_anchor(first_time, point);

		nanoseconds time = measure_from(last_used, *point);

		if (auto closer = nearest(time); closer != last_used) {
			last_used = closer;
			time = measure_from(last_used, *point);
		}
		time += correction(time);
		return std::abs(time - last_used->first) > near ? add_anchor(time, point) : time;
	}

      private:
	using anchor = std::map<nanoseconds, shared_marker>::iterator;

	// Callers take a time of 0 for none.
	static constexpr nanoseconds first_time = 1'000'000;
	// Up to this distance a float of milliseconds is within 16 ns.
	static constexpr nanoseconds near = 500'000'000;
	static constexpr size_t most_anchors = 1024;

	std::map<nanoseconds, shared_marker> anchors;
	anchor last_used;

	static nanoseconds measure_from(anchor from, const marker &to)
	{
		float milliseconds = 0;

		CHECK_DRIVER(
			DRIVER(EventElapsedTime)(&milliseconds, from->second->native, to.native));
		return from->first + std::llround(double(milliseconds) * 1e6);
	}

	anchor nearest(nanoseconds time)
	{
		anchor after = anchors.lower_bound(time);

		if (after == anchors.begin())
			return after;

		anchor before = std::prev(after);

		if (after == anchors.end() || time - before->first < after->first - time)
			return before;
		return after;
	}

	// Two anchors that are far apart disagree by up to the float's step. That is spread over
	// the time between them, so that no short command meets all of it.
	nanoseconds correction(nanoseconds time)
	{
		anchor after = anchors.upper_bound(time);

		if (after == anchors.begin() || after == anchors.end())
			return 0;

		anchor before = std::prev(after);
		nanoseconds reached = measure_from(before, *after->second);

		if (reached == before->first) // the driver has shut down
			return 0;
		return std::llround(double(time - last_used->first) * (after->first - reached) /
				    (reached - before->first));
	}

	nanoseconds add_anchor(nanoseconds time, const shared_marker &point)
	{
		if (anchors.size() >= most_anchors)
			anchors.erase(most_crowded());
		point->never_reuse();
		last_used = anchors.emplace(time, point).first;
		return time;
	}

	// Times that were told must stay in step with later ones, so an anchor that stands alone
	// stays.
	anchor most_crowded()
	{
		auto gap = [](anchor at) { return std::next(at)->first - std::prev(at)->first; };
		anchor found = std::next(anchors.begin());

		for (anchor at = found; std::next(at) != anchors.end(); ++at)
			if (gap(at) < gap(found))
				found = at;
		return found;
	}
};

// Reading the GPU's clock takes a round trip, and libsycl 2026.2 asks for the time at each profiled
// submission. So between readings the host's clock stands in. It is taken to run slower by one part
// in `drift`, so that an estimate is never ahead.
class gpu_clock
{
      public:
	explicit gpu_clock(gpu device) : device(device)
	{
	}

	// Never destroyed, since libsycl releases events from its own destructors.
	static gpu_clock &of(ur_device_handle_t device)
	{
		static std::mutex lock;
		static auto &all = *new std::map<ur_device_handle_t, gpu_clock>;
		gpu started(device);
		std::lock_guard<std::mutex> hold(lock);

		return all.try_emplace(device, started).first->second;
	}

	// Waits for the marker.
	nanoseconds time_of(const shared_marker &point)
	{
		CHECK_DRIVER(DRIVER(EventSynchronize)(point->native));

		std::lock_guard<std::mutex> hold(lock);

		return line.measure(point);
	}

	enum effort {
		ESTIMATE, // calls the driver only for the very first reading
		RECENT, // renews an old reading, if the GPU answers at once
		EXACT
	};

	nanoseconds now(effort wanted)
	{
		std::lock_guard<std::mutex> hold(lock);

		if (wanted == EXACT || !last_answer)
			read(true);
		else if (wanted == RECENT && host_time() - last_attempt > reading_life)
			read(false);

		nanoseconds age = host_time() - reading.on_host;

		return last_answer = std::max(last_answer, reading.on_gpu + age - age / drift);
	}

      private:
	static constexpr nanoseconds reading_life = 20'000'000, patience = 100'000, drift = 5000;

	const gpu device;
	std::mutex lock;
	timeline line;
	marker_pool markers{ true };
	driver::stream own_stream = nullptr;
	struct {
		nanoseconds on_gpu, on_host;
	} reading{};
	nanoseconds last_attempt = 0, last_answer = 0;

	// Not the steady clock, whose rate NTP adjusts.
	static nanoseconds host_time()
	{
		timespec time;

		clock_gettime(CLOCK_MONOTONIC_RAW, &time);
		return nanoseconds(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
	}

	// Even a stream of its own can be held up, since streams share the GPU's channels.
	void read(bool must_succeed)
	{
		device.enter();
		if (!own_stream)
			own_stream = create_stream(UR_QUEUE_FLAG_PRIORITY_HIGH);

		auto point = std::make_shared<marker>(markers);

		point->record(own_stream);
		last_attempt = host_time();
		if (must_succeed)
			CHECK_DRIVER(DRIVER(EventSynchronize)(point->native));
		else
			while (!is_ready(DRIVER(EventQuery)(point->native)))
				if (host_time() - last_attempt > patience)
					return;

		nanoseconds on_host = host_time();

		reading = { line.measure(point), on_host };
	}
};

} // namespace urpack::queue
