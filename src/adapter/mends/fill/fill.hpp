// The source fills with a strided memset for each word of the pattern, which takes hundreds of
// times as long as writing the memory once. It refuses an address that the word does not divide. In
// a graph it makes a node for each byte, and refuses a pattern whose size is no power of two.
//
// Here the source is asked for a fill with one byte, and the one driver call that it makes for that
// is taken over. So its choice of stream, its wait list, its event and its profiling all stay.
#pragma once

#include "adapter/mends/fill/pattern.hpp"
#include "adapter/shared/scoped_value.hpp"

namespace urpack::fill
{

// Below this the source's way takes less time than doubling by copies.
constexpr size_t small = 1 << 20;

inline bool is_valid(const void *bytes, size_t period, size_t size)
{
	return bytes && period && size >= period;
}

// `start` is an address or an offset.
inline bool suits_source(uintptr_t start, size_t period, size_t size)
{
	if (start % word_of(period))
		return false;
	return period == word_of(period) || (size < small && !kernel_is_ready(period));
}

// The fill that this thread has asked the source for, until the source calls the driver.
inline thread_local request *pending;

inline request take_pending(void *to)
{
	request job = *std::exchange(pending, nullptr);

	job.to = static_cast<char *>(to);
	return job;
}

// `ask` calls the source with a pattern of one byte.
template <class Ask>
ur_result_t fill_through(const void *bytes, size_t period, size_t size, Ask ask)
{
	request job = { static_cast<const unsigned char *>(bytes), period, size - size % period };
	scoped_value asking(pending, &job);

	check(ask());
	// A source that fills in another way has now written the wrong bytes.
	return pending ? UR_RESULT_ERROR_UNKNOWN : UR_RESULT_SUCCESS;
}

inline void install_for_queues()
{
	WRAP_DRIVER(MemsetD8Async, [](auto original, driver::address to, unsigned char value,
				      size_t size, driver::stream stream) {
		if (!pending)
			return original(to, value, size, stream);
		return write(in_stream{ stream }, take_pending(reinterpret_cast<void *>(to)));
	});
	WRAP(Enqueue.pfnUSMFill, [](auto original, ur_queue_handle_t queue, void *to, size_t period,
				    const void *bytes, size_t size, auto... rest) {
		if (!is_valid(bytes, period, size) || suits_source(uintptr_t(to), period, size))
			return original(queue, to, period, bytes, size, rest...);
		return fill_through(bytes, period, size,
				    [&] { return original(queue, to, 1, bytes, size, rest...); });
	});
	WRAP(Enqueue.pfnMemBufferFill,
	     [](auto original, ur_queue_handle_t queue, ur_mem_handle_t buffer, const void *bytes,
		size_t period, size_t offset, size_t size, auto... rest) {
		     if (!is_valid(bytes, period, size) || suits_source(offset, period, size))
			     return original(queue, buffer, bytes, period, offset, size, rest...);
		     return fill_through(bytes, period, size, [&] {
			     return original(queue, buffer, bytes, 1, offset, size, rest...);
		     });
	     });
}

// Here even a fill with one byte is slow: the source makes each byte a row of its own.
inline void install_for_graphs()
{
	WRAP_DRIVER(GraphAddMemsetNode, [](auto original, auto *node, auto graph, auto *after,
					   size_t count, auto *set, auto... context) {
		if (!pending)
			return original(node, graph, after, count, set, context...);
		return write(in_graph{ { node, graph, after, count }, context... },
			     take_pending(reinterpret_cast<void *>(set->dst)));
	});
	WRAP(CommandBufferExp.pfnAppendUSMFillExp,
	     [](auto original, auto commands, void *to, const void *bytes, size_t period,
		size_t size, auto... rest) {
		     if (!is_valid(bytes, period, size))
			     return original(commands, to, bytes, period, size, rest...);
		     return fill_through(bytes, period, size, [&] {
			     return original(commands, to, bytes, 1, size, rest...);
		     });
	     });
	WRAP(CommandBufferExp.pfnAppendMemBufferFillExp,
	     [](auto original, auto commands, ur_mem_handle_t buffer, const void *bytes,
		size_t period, size_t offset, size_t size, auto... rest) {
		     if (!is_valid(bytes, period, size) || (offset % period && size % period))
			     return original(commands, buffer, bytes, period, offset, size,
					     rest...);
		     return fill_through(bytes, period, size, [&] {
			     return original(commands, buffer, bytes, 1, offset, size, rest...);
		     });
	     });
}

inline void install()
{
	load_kernel_early();
	install_for_queues();
	install_for_graphs();
}

} // namespace urpack::fill
