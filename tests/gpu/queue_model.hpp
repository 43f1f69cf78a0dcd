// What a program may do with queues, and what SYCL promises of each step. The promises are checked
// against queue_trace.hpp's account of the driver's calls. Any thread may take any step.
#pragma once

#include <deque>
#include <memory>

#include "api.hpp"
#include "queue_trace.hpp"

constexpr ur_queue_flags_t in_order = 0, out_of_order = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE,
			   profiling = UR_QUEUE_FLAG_PROFILING_ENABLE;

struct model_event {
	// ThreadSanitizer cannot see a shared_ptr's count in this program. So a thread takes this
	// lock after it has used a shared event, and the last holder before it releases it.
	static inline std::mutex sharing;

	ur_event_handle_t handle = nullptr;
	commands covers;
	bool has_times = false;
	CUevent own_native = nullptr;

	~model_event()
	{
		sharing.lock(), sharing.unlock();
		if (handle)
			MUST(urEventRelease(handle));
		if (own_native)
			MUST(cuEventDestroy(own_native));
	}
};

using shared_event = std::shared_ptr<model_event>;
using event_list = std::vector<shared_event>;

// Only steps that have returned are in these sets. They are guarded by `tracing`.
struct model_queue {
	ur_queue_handle_t handle;
	ur_queue_flags_t flags;
	commands submitted, before_barriers;
	CUstream kept_stream = nullptr;
};

class model
{
      public:
	std::deque<model_queue> queues;

	model(runtime &gpu, std::initializer_list<ur_queue_flags_t> kinds) : gpu(gpu)
	{
		if (!memory) {
			MUST(urUSMDeviceAlloc(gpu.context, gpu.device, nullptr, nullptr, 2,
					      &memory));
			MUST(cuDevicePrimaryCtxRetain(&context, int(gpu.devices.size()) - 1));
		}
		traced = {};
		for (ur_queue_flags_t flags : kinds)
			queues.push_back({ gpu.queue_on(gpu.device, flags), flags });
	}

	~model()
	{
		for (model_queue &queue : queues)
			MUST(urQueueRelease(queue.handle));
	}

	// A queue that is made from another's native stream, or from the default stream.
	model_queue &add_queue_on(CUstream stream)
	{
		ur_queue_handle_t made;

		MUST(urQueueCreateWithNativeHandle(ur_native_handle_t(stream), gpu.context,
						   gpu.device, nullptr, &made));
		return queues.emplace_front(model_queue{ made, in_order });
	}

	shared_event fill(model_queue &queue, const event_list &after = {}, bool gives_event = true)
	{
		return step(queue, after, gives_event, [&](auto... rest) {
			return urEnqueueUSMFill(queue.handle, memory, 1, "", 1, rest...);
		});
	}

	shared_event copy(model_queue &queue, const event_list &after, bool blocks)
	{
		shared_event done = step(queue, after, true, [&](auto... rest) {
			return urEnqueueUSMMemcpy(queue.handle, blocks, (char *)memory + 1, memory,
						  1, rest...);
		});

		if (blocks)
			expect_ended(done->covers, "a blocking copy");
		return done;
	}

	shared_event native_command(model_queue &queue, const event_list &after)
	{
		auto work = [](ur_queue_handle_t queue, void *) { set_natively(stream_of(queue)); };

		return step(queue, after, true, [&](auto... rest) {
			return urEnqueueNativeCommandExp(queue.handle, work, nullptr, 0, nullptr,
							 nullptr, rest...);
		});
	}

	shared_event timestamp(model_queue &queue, const event_list &after)
	{
		auto enqueue = [&](auto... rest) {
			return urEnqueueTimestampRecordingExp(queue.handle, false, rest...);
		};

		return step(queue, after, true, enqueue, NO_WORK);
	}

	shared_event barrier(model_queue &queue, const event_list &after = {},
			     bool gives_event = true)
	{
		auto enqueue = [&](auto... rest) {
			return urEnqueueEventsWaitWithBarrier(queue.handle, rest...);
		};

		return step(queue, after, gives_event, enqueue, BARRIER);
	}

	// As a library does that was given the stream once.
	void work_in_kept_stream(model_queue &queue)
	{
		CUstream stream = kept_stream(queue);

		step(queue, {}, false, [&](auto...) { return set_natively(stream), 0; });
	}

	// The program records an event of its own behind another, and wraps it.
	shared_event native_event(const shared_event &behind)
	{
		auto made = std::make_shared<model_event>();
		ur_native_handle_t native;
		CUstream stream;

		MUST(urEventGetNativeHandle(behind->handle, &native));
		if (tracing hold; true)
			traced.given_out.insert(CUevent(native));
		MUST(cuCtxSetCurrent(context));
		MUST(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0));
		MUST(cuStreamWaitEvent(stream, CUevent(native), 0));
		MUST(cuEventCreate(&made->own_native, CU_EVENT_DISABLE_TIMING));
		MUST(cuEventRecord(made->own_native, stream));
		MUST(cuStreamDestroy(stream));
		MUST(urEventCreateWithNativeHandle(ur_native_handle_t(made->own_native),
						   gpu.context, nullptr, &made->handle));
		made->covers = behind->covers;
		return made;
	}

	void wait(model_queue &queue)
	{
		commands before = read(queue.submitted);

		MUST(urQueueFinish(queue.handle));
		expect_ended(before, "a queue's wait");
	}

	bool is_empty(model_queue &queue)
	{
		commands before = read(queue.submitted);
		bool empty;

		MUST(urQueueGetInfo(queue.handle, UR_QUEUE_INFO_EMPTY, sizeof(empty), &empty,
				    nullptr));
		if (empty)
			expect_ended(before, "a queue that says it is empty");
		return empty;
	}

	void wait(const shared_event &event)
	{
		MUST(urEventWait(1, &event->handle));
		expect_ended(event->covers, "an event's wait");
	}

	bool is_complete(const shared_event &event)
	{
		ur_event_status_t state;

		MUST(urEventGetInfo(event->handle, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS,
				    sizeof(state), &state, nullptr));
		if (state == UR_EVENT_STATUS_COMPLETE)
			expect_ended(event->covers, "an event that says it is complete");
		return state == UR_EVENT_STATUS_COMPLETE;
	}

	void read_times(const shared_event &event)
	{
		uint64_t times[3], *next = times;

		if (!event->has_times)
			return;
		for (auto what : { UR_PROFILING_INFO_COMMAND_SUBMIT,
				   UR_PROFILING_INFO_COMMAND_START, UR_PROFILING_INFO_COMMAND_END })
			MUST(urEventGetProfilingInfo(event->handle, what, 8, next++, nullptr));
		expect_ended(event->covers, "an event's end time");
		if (tracing hold; !times[0] || !std::is_sorted(times, times + 3))
			traced.wrong("an event's times are out of order");
	}

	static CUstream stream_of(ur_queue_handle_t queue)
	{
		ur_native_handle_t native;

		MUST(urQueueGetNativeHandle(queue, nullptr, &native));
		return CUstream(native);
	}

	CUstream kept_stream(model_queue &queue)
	{
		CUstream stream = read(queue.kept_stream) ?: stream_of(queue.handle);
		tracing hold;

		return queue.kept_stream = stream;
	}

      private:
	enum role {
		WORK,
		NO_WORK,
		BARRIER
	};

	static inline void *memory;
	static inline CUcontext context;
	runtime &gpu;
	size_t last_number = 0;

	template <class Value> static Value read(const Value &guarded)
	{
		tracing hold;

		return guarded;
	}

	static void set_natively(CUstream stream)
	{
		MUST(cuCtxSetCurrent(context));
		MUST(cuMemsetD8Async(CUdeviceptr(memory), 0, 1, stream));
	}

	static void expect_ended(const commands &awaited, const std::string &what)
	{
		if (tracing hold; (awaited & ~traced.ended).any())
			traced.wrong(what + " does not cover all that it must");
	}

	template <class Enqueue>
	shared_event step(model_queue &queue, const event_list &after, bool gives_event,
			  Enqueue enqueue, role kind = WORK)
	{
		auto made = std::make_shared<model_event>();
		bool follows_all =
			!(queue.flags & out_of_order) || (kind == BARRIER && after.empty());
		std::vector<ur_event_handle_t> list;

		made->has_times = queue.flags & profiling;
		made->covers = read(follows_all ? queue.submitted : queue.before_barriers);
		for (const shared_event &event : after) {
			list.push_back(event->handle);
			made->covers |= event->covers;
		}
		submitting.must_follow = made->covers;
		if (tracing hold; kind == WORK)
			made->covers.set(submitting.number = ++last_number);
		MUST(enqueue(uint32_t(list.size()), list.empty() ? nullptr : list.data(),
			     gives_event ? &made->handle : nullptr));

		tracing hold;

		queue.submitted |= made->covers;
		if (kind == BARRIER)
			queue.before_barriers |= made->covers;
		return gives_event ? made : nullptr;
	}
};
