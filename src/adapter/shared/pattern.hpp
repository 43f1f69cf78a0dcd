// Writes a repeated pattern into a GPU's memory, for the mends fill and fill-2d.
//
// They ask the source for a fill with one byte, and take over the one driver call that it makes for
// that. So its choice of stream, its wait list, its event and its profiling all stay as they are.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "adapter/shared/mend.hpp"

namespace urpack::pattern
{

// `height` rows of `width` bytes, `pitch` bytes apart. The pattern starts anew in each.
struct area {
	char *to;
	size_t pitch, width, height;
};

struct request {
	const unsigned char *bytes;
	size_t period;
	area where; // `to` is known only once the source calls the driver
};

} // namespace urpack::pattern

// The backend's own. Its in_stream and in_graph put memsets, copies and perhaps a kernel in order.
#include "pattern_calls.hpp"

namespace urpack::pattern
{

// The largest memset element, of 4, 2 or 1 bytes, that divides all that is ORed into the argument.
inline size_t word_of(uintptr_t numbers)
{
	return numbers % 4 == 0 ? 4 : numbers % 2 == 0 ? 2 : 1;
}

// A double that is zero, say, repeats after one byte.
inline size_t shortest_period(const request &job)
{
	for (size_t period : { 1, 2, 4 })
		if (job.period % period == 0 &&
		    std::memcmp(job.bytes, job.bytes + period, job.period - period) == 0)
			return period;
	return job.period;
}

inline unsigned value_of(const unsigned char *bytes, size_t word)
{
	unsigned value = 0;

	std::memcpy(&value, bytes, word);
	return value;
}

// Sets the pattern once, and doubles it by copies: first along the row, then row by row.
template <class Target> void write_by_copies(Target &target, const request &job)
{
	const auto [to, pitch, width, height] = job.where;
	size_t word = word_of(uintptr_t(to) | job.period);

	for (size_t at = 0; at < job.period; at += word)
		target.set({ to + at, word, word, 1 }, value_of(job.bytes + at, word), word);
	for (size_t done = job.period; done < width; done *= 2)
		target.copy({ to + done, 0, std::min(done, width - done), 1 }, to);
	for (size_t done = 1; done < height; done *= 2)
		target.copy({ to + done * pitch, pitch, width, std::min(done, height - done) }, to);
}

template <class Target> driver::result write(Target target, request job)
{
	area &where = job.where;

	if (where.pitch == where.width || where.height == 1)
		where = { where.to, 0, where.width * where.height, 1 };
	job.period = shortest_period(job);
	try {
		if (job.period == word_of(uintptr_t(where.to) | where.pitch | job.period))
			target.set(where, value_of(job.bytes, job.period), job.period);
		else if (!target.run_kernel(job))
			write_by_copies(target, job);
	} catch (driver::result error) {
		return error;
	}
	return driver::success;
}

// The fill that this thread has asked the source for, until the source calls the driver.
inline thread_local const request *pending;

inline request take_pending(void *to)
{
	request job = *std::exchange(pending, nullptr);

	job.where.to = static_cast<char *>(to);
	return job;
}

// `ask` calls the source with a pattern of one byte.
template <class Ask> ur_result_t fill_through(const request &job, Ask ask)
{
	struct clear_at_exit {
		~clear_at_exit()
		{
			pending = nullptr;
		}
	} clear;

	pending = &job;
	check(ask());
	// A source that fills in another way has now written the wrong bytes.
	return pending ? UR_RESULT_ERROR_UNKNOWN : UR_RESULT_SUCCESS;
}

inline void take_over_memsets()
{
	static bool done;

	if (std::exchange(done, true))
		return;
	WRAP_DRIVER(MemsetD8Async, [](auto original, driver::address to, unsigned char value,
				      size_t size, driver::stream stream) {
		if (!pending)
			return original(to, value, size, stream);
		return write(in_stream{ stream }, take_pending(reinterpret_cast<void *>(to)));
	});
}

} // namespace urpack::pattern
