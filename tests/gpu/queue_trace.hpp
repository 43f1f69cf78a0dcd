// Stands between the adapter and the driver, and works out from the calls alone which commands each
// stream follows and which the host knows to have ended. So a missing wait shows at once, whatever
// the GPU happens to do. Link with -rdynamic.
#pragma once

#include <bitset>
#include <cuda.h>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

// By their numbers.
using commands = std::bitset<2048>;

struct trace {
	std::map<CUstream, commands> streams;
	std::map<CUevent, commands> events;
	commands ended;
	std::set<CUevent> given_out;
	std::map<std::string, long> calls;
	long wait_to_drop = 0, waits = 0; // counted from 1
	bool dropped_wait_was_needed = false;
	std::string fault;

	void wrong(const std::string &what)
	{
		if (fault.empty())
			fault = what;
	}
};

inline trace traced;

// The command that this thread is submitting.
inline thread_local struct {
	size_t number;
	commands must_follow, does_follow;
} submitting;

// Runs before and after each of this thread's calls of the driver.
inline thread_local std::function<void()> *around_calls;

// ThreadSanitizer has these. Without them, it would take the locks of the driver and of this file
// for the adapter's own, and miss most races.
#define ANNOTATIONS(APPLY, edge) APPLY(Sync##edge) APPLY(Reads##edge) APPLY(Writes##edge)
#define DECLARE(name) extern "C" __attribute__((weak)) void AnnotateIgnore##name(const char *, int);
#define ANNOTATE(name)                                                                             \
	if (AnnotateIgnore##name)                                                                  \
		AnnotateIgnore##name(__FILE__, __LINE__);
ANNOTATIONS(DECLARE, Begin)
ANNOTATIONS(DECLARE, End)

// Holds the trace to the end of the block.
class tracing
{
      public:
	tracing()
	{
		ANNOTATIONS(ANNOTATE, Begin)
		lock.lock();
	}

	~tracing()
	{
		lock.unlock();
		ANNOTATIONS(ANNOTATE, End)
	}

      private:
	static inline std::mutex lock;
};

// `note` gets a function that makes the call.
template <class... Arguments, class Note>
CUresult pass_on(const char *name, Note note, Arguments... arguments)
{
	CUresult result;

	if (around_calls)
		(*around_calls)();
	{
		tracing hold;
		static auto *real = (CUresult(*)(Arguments...))dlsym(RTLD_NEXT, name);

		traced.calls[name]++;
		result = note([&] { return real(arguments...); });
	}
	if (around_calls)
		(*around_calls)();
	return result;
}

inline CUresult note_work(CUstream stream, CUresult result)
{
	submitting.does_follow = traced.streams[stream];
	if ((submitting.must_follow & ~traced.streams[stream] & ~traced.ended).any())
		traced.wrong("a command does not follow all that it must");
	traced.streams[stream].set(submitting.number);
	return result;
}

inline CUresult note_ended(const commands &awaited, CUresult result)
{
	if (result == CUDA_SUCCESS)
		traced.ended |= awaited;
	return result;
}

// A wait is needed if it tells its stream, or the host, something new. One that is dropped is left
// out of the account, but still made, so that the driver refuses no later call.
template <class Call> CUresult note_wait(commands &known, const commands &awaited, Call call)
{
	if (++traced.waits == traced.wait_to_drop)
		traced.dropped_wait_was_needed = (awaited & ~known & ~traced.ended).any();
	else
		known |= awaited;
	return call();
}

#define PASS_ON(note, ...)                                                                         \
	return pass_on(                                                                            \
		__func__, [&](auto call) { return note; }, __VA_ARGS__)

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
	PASS_ON(note_work(stream, call()), to, value, size, stream);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
	PASS_ON(note_work(stream, call()), to, from, size, stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
	PASS_ON(note_wait(traced.streams[stream], traced.events[event], call), stream, event,
		flags);
}

CUresult cuStreamSynchronize(CUstream stream)
{
	PASS_ON(note_wait(traced.ended, traced.streams[stream], call), stream);
}

CUresult cuEventSynchronize(CUevent event)
{
	PASS_ON(note_wait(traced.ended, traced.events[event], call), event);
}

CUresult cuStreamQuery(CUstream stream)
{
	PASS_ON(note_ended(traced.streams[stream], call()), stream);
}

CUresult cuEventQuery(CUevent event)
{
	PASS_ON(note_ended(traced.events[event], call()), event);
}

inline CUresult note_record(CUevent event, CUstream stream, CUresult result)
{
	if (traced.given_out.count(event))
		traced.wrong("an event that the program has seen was recorded again");
	traced.events[event] = traced.streams[stream];
	return result;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	PASS_ON(note_record(event, stream, call()), event, stream);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	PASS_ON(call(), event, flags);
}

CUresult cuEventDestroy_v2(CUevent event)
{
	PASS_ON((traced.given_out.erase(event), traced.events.erase(event), call()), event);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
	PASS_ON(call(), milliseconds, start, end);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
	PASS_ON(call(), stream, flags, priority);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
	PASS_ON(call(), stream, flags);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
	PASS_ON((traced.streams.erase(stream), call()), stream);
}
