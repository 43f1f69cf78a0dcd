// Writes a repeated pattern into a GPU's memory.
#pragma once

#include <algorithm>
#include <cstring>

#include "adapter/shared/graph_chain.hpp"
#include "adapter/shared/mend.hpp"

namespace urpack::fill
{

struct request {
	const unsigned char *bytes;
	size_t period, size;
	char *to = nullptr; // known only once the source calls the driver
	size_t pitch = 0, rows = 1; // only run_kernel() takes more than one row
};

constexpr size_t most_rows = 65535;

inline void must(driver::result result)
{
	if (result != driver::success)
		throw result;
}

} // namespace urpack::fill

// The backend's in_stream and in_graph put memsets, copies and perhaps a kernel in order. A call
// that fails throws the driver's error.
#ifdef __HIP_PLATFORM_AMD__
#include "adapter/mends/fill/hip.hpp"
#else
#include "adapter/mends/fill/cuda.hpp"
#endif

namespace urpack::fill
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

// Sets the pattern once, and doubles it by copies.
template <class Target> void write_by_copies(Target &target, const request &job)
{
	size_t word = word_of(uintptr_t(job.to) | job.period);

	for (size_t at = 0; at < job.period; at += word)
		target.set(job.to + at, word, value_of(job.bytes + at, word), word);
	for (size_t done = job.period; done < job.size; done *= 2)
		target.copy(job.to + done, job.to, std::min(done, job.size - done));
}

template <class Target> driver::result write(Target target, request job)
{
	job.period = shortest_period(job);
	try {
		if (job.period == word_of(uintptr_t(job.to) | job.period))
			target.set(job.to, job.size, value_of(job.bytes, job.period), job.period);
		else if (!run_kernel(target, job))
			write_by_copies(target, job);
	} catch (driver::result error) {
		return error;
	}
	return driver::success;
}

} // namespace urpack::fill
