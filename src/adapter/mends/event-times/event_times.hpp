// The source asks the driver for an event's time as a float of milliseconds since the device
// started, which has steps of 250 microseconds after an hour. Here a time is measured from an
// anchor instead: a nearby event whose own time is kept in whole nanoseconds.
//
// The source also reads the device's clock by recording an event, which it waits for and never
// destroys. From oneAPI 2026.2, libsycl does that at each submission to a profiling queue.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ctime>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "adapter/mends/submit-time/submit_time.hpp"
#include "adapter/shared/mend.hpp"

namespace urpack::event_times
{

using nanoseconds = int64_t;

// Up to this distance a float of milliseconds is within 16 ns.
constexpr nanoseconds near = 500'000'000;
constexpr size_t most_anchors = 1024;

// For so long, the host's clock stands in for the device's. It is taken to run slower by one part
// in `drift`, so that the result is never ahead and no command starts before it was submitted.
constexpr nanoseconds reading_life = 20'000'000, drift = 5000;

using anchor = std::pair<nanoseconds, driver::event>;

struct timeline {
	std::map<nanoseconds, driver::event> anchors;
	anchor last_used;
};

struct reading {
	nanoseconds device, host;
	nanoseconds last_answer;
};

struct clocks {
	std::mutex lock;
	std::map<driver::event, timeline> timelines; // by the source's base event, one a device
	std::unordered_map<driver::event, bool> anchored; // true once the source has destroyed it
	std::map<ur_device_handle_t, reading> readings;
};

// Never destroyed: libsycl releases events from its own destructors.
inline clocks &shared()
{
	static clocks *all = new clocks;

	return *all;
}

// Spares the lock to programs that do not profile.
inline std::atomic<bool> has_anchors;

// What the source measured during the operation that this thread is in.
inline thread_local struct measurement {
	nanoseconds time;
	driver::event event;
	bool destroyed;
} measured;

inline anchor nearest(const timeline &line, nanoseconds time)
{
	auto after = line.anchors.lower_bound(time);

	if (after == line.anchors.begin())
		return *after;

	auto before = std::prev(after);

	if (after == line.anchors.end() || time - before->first < after->first - time)
		return *before;
	return *after;
}

inline void give_up(driver::event event)
{
	auto found = shared().anchored.find(event);

	if (found == shared().anchored.end())
		return;
	if (found->second)
		(void)DRIVER(EventDestroy)(event);
	shared().anchored.erase(found);
}

// Drops every second anchor. The first is the base, and stays.
inline void thin_out(timeline &line)
{
	for (auto at = line.anchors.begin(); at != line.anchors.end();) {
		if (++at == line.anchors.end())
			break;
		give_up(at->second);
		at = line.anchors.erase(at);
	}
}

inline driver::result measure_from(anchor from, driver::event event, nanoseconds &time)
{
	float milliseconds = 0;
	driver::result result = DRIVER(EventElapsedTime)(&milliseconds, from.second, event);

	time = from.first + std::llround(double(milliseconds) * 1e6);
	return result;
}

// Two anchors that are far apart disagree by up to the float's step. That is spread over the time
// between them, so that no short command meets all of it and ends before it starts.
inline driver::result interpolate(const timeline &line, anchor from, nanoseconds &time)
{
	auto after = line.anchors.upper_bound(time);

	if (after == line.anchors.begin() || after == line.anchors.end())
		return driver::success;

	anchor before = *std::prev(after);
	nanoseconds reached = 0;
	driver::result result = measure_from(before, after->second, reached);

	if (result == driver::success)
		time += std::llround(double(time - from.first) * (after->first - reached) /
				     (reached - before.first));
	return result;
}

// An event that has no anchor near it becomes one. Its own time may be off by the float's step, but
// the events around it are then off by the same, and their differences are exact.
inline driver::result measure(driver::event base, driver::event event, nanoseconds &time)
{
	std::lock_guard<std::mutex> hold(shared().lock);
	timeline &line = shared().timelines[base];

	if (line.anchors.empty())
		line.last_used = *line.anchors.emplace(0, base).first;

	driver::result result = measure_from(line.last_used, event, time);

	if (result == driver::success && nearest(line, time) != line.last_used) {
		line.last_used = nearest(line, time);
		result = measure_from(line.last_used, event, time);
	}
	if (result == driver::success)
		result = interpolate(line, line.last_used, time);
	if (result != driver::success || std::abs(time - line.last_used.first) <= near)
		return result;
	if (line.anchors.size() >= most_anchors)
		thin_out(line);
	line.last_used = *line.anchors.emplace(time, event).first;
	shared().anchored[event] = false;
	has_anchors = true;
	return result;
}

inline driver::result elapsed_time(float *milliseconds, driver::event base, driver::event event)
{
	nanoseconds time = 0;
	driver::result result = measure(base, event, time);

	*milliseconds = float(double(time) / 1e6);
	if (result == driver::success)
		measured = { time, event, false };
	return result;
}

// Whether the event is an anchor, and so is to be destroyed later.
inline bool keep(driver::event event)
{
	if (!has_anchors.load(std::memory_order_relaxed))
		return false;

	std::lock_guard<std::mutex> hold(shared().lock);
	auto found = shared().anchored.find(event);

	if (found == shared().anchored.end())
		return false;
	found->second = true;
	return true;
}

// Not the steady clock, whose rate NTP adjusts.
inline nanoseconds host_time()
{
	timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return nanoseconds(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

inline bool estimate(ur_device_handle_t device, uint64_t &time)
{
	std::lock_guard<std::mutex> hold(shared().lock);
	auto found = shared().readings.find(device);

	if (found == shared().readings.end())
		return false;

	reading &last = found->second;
	nanoseconds age = host_time() - last.host;

	if (age > reading_life)
		return false;
	time = last.last_answer = std::max(last.last_answer, last.device + age - age / drift);
	return true;
}

// Takes over what the source has just measured. The host's time is read after the device's.
inline uint64_t finish_reading(ur_device_handle_t device)
{
	nanoseconds host = host_time();

	if (!measured.destroyed && !keep(measured.event))
		(void)DRIVER(EventDestroy)(measured.event);

	std::lock_guard<std::mutex> hold(shared().lock);
	reading &last = shared().readings[device];

	last = { measured.time, host, std::max(last.last_answer, measured.time) };
	return last.last_answer;
}

inline void install()
{
	estimate_device_time = estimate;
	WRAP_DRIVER(EventElapsedTime,
		    [](auto, auto... arguments) { return elapsed_time(arguments...); });
	WRAP_DRIVER(EventDestroy, [](auto original, driver::event event) {
		measured.destroyed |= event == measured.event;
		return keep(event) ? driver::success : original(event);
	});
	WRAP(Event.pfnGetProfilingInfo,
	     [](auto original, auto event, auto what, size_t room, void *value, size_t *needed) {
		     measured = {};
		     check(original(event, what, room, value, needed));
		     return measured.event ? answer(measured.time, room, value, needed)
					   : UR_RESULT_SUCCESS;
	     });
	// A caller that asks for both clocks is relating them, and gets a true reading.
	WRAP(Device.pfnGetGlobalTimestamps,
	     [](auto original, ur_device_handle_t device, uint64_t *on_device, uint64_t *on_host) {
		     if (on_device && !on_host && estimate(device, *on_device))
			     return UR_RESULT_SUCCESS;
		     measured = {};
		     check(original(device, on_device, on_host));
		     if (on_device && measured.event)
			     *on_device = finish_reading(device);
		     return UR_RESULT_SUCCESS;
	     });
}

} // namespace urpack::event_times
