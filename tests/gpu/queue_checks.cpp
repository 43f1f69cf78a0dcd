// Checks the queue's rules, with no luck needed. `queue_checks [NAME...]` says right or WRONG for
// each check. Build it as mends_api.cpp. tests/mends runs it on the mock driver too.
#include <atomic>
#include <fstream>
#include <random>
#include <thread>

#include "checks.hpp"
#include "queue_model.hpp"

static bool is_faultless(const std::string &where)
{
	if (!traced.fault.empty())
		std::printf("  %s: %s\n", where.c_str(), traced.fault.c_str());
	return traced.fault.empty();
}

// ---- Steps ----

struct step {
	const char *name;
	// `other` is a second queue, and `list` has one event at least. It may give a new event.
	shared_event (*take)(model &world, model_queue &queue, model_queue &other,
			     const event_list &list);
};

#define STEP(name, ...)                                                                            \
	{                                                                                          \
		name,                                                                              \
			[](model &world, model_queue &queue, model_queue &other,                   \
			   const event_list &list) -> shared_event { return __VA_ARGS__; }         \
	}

static const step steps[] = {
	STEP("command", world.fill(queue)),
	STEP("command with no event", world.fill(queue, {}, false)),
	STEP("dependent command", world.fill(queue, list)),
	STEP("copy", world.copy(queue, list, false)),
	STEP("blocking copy", world.copy(queue, {}, true)),
	STEP("native command", world.native_command(queue, list)),
	STEP("timestamp", world.timestamp(queue, list)),
	STEP("barrier", world.barrier(queue)),
	STEP("barrier with no event", world.barrier(queue, {}, false)),
	STEP("barrier with a list", world.barrier(queue, list)),
	STEP("another queue's barrier", world.barrier(other, list), world.fill(other)),
	STEP("work in a kept stream", world.work_in_kept_stream(queue), nullptr),
	STEP("native event", world.native_event(list[0])),
	STEP("queue's wait", world.wait(queue), nullptr),
	STEP("event's wait", world.wait(list[0]), nullptr),
	STEP("queries", world.is_empty(queue), world.is_complete(list[0]), nullptr),
	STEP("times", world.read_times(list[0]), nullptr),
};

// ---- A seeded mixture of steps ----

static void run_mixture(runtime &gpu, unsigned seed, int threads, int length, long wait_to_drop = 0)
{
	model world(gpu, { out_of_order, in_order, out_of_order | profiling, profiling });
	event_list recent(6, world.fill(world.queues[0]));
	std::vector<std::thread> all;

	world.add_queue_on(world.kept_stream(world.queues[1]));
	world.add_queue_on(nullptr);
	traced.waits = 0;
	traced.wait_to_drop = wait_to_drop;

	auto run = [&](std::mt19937 random) {
		std::function<void()> give_way = [&] { std::this_thread::yield(); };
		auto any_queue = [&]() -> model_queue & {
			return world.queues[random() % 2 ? 2 : random() % world.queues.size()];
		};

		for (int i = 0; i < length; i++) {
			// Some seeds seldom wait, so that a queue runs out of new streams.
			size_t kinds = seed % 4 == 0 && random() % 100 ? 4 : std::size(steps);
			const step &next = steps[random() % kinds];
			model_queue &queue = any_queue(), &other = any_queue();
			event_list list(1 + random() % 3);

			around_calls = threads > 1 && random() % 8 == 0 ? &give_way : nullptr;
			if (std::lock_guard<std::mutex> hold(model_event::sharing); true)
				for (shared_event &event : list)
					event = recent[random() % recent.size()];

			shared_event made = next.take(world, queue, other, list);
			std::lock_guard<std::mutex> hold(model_event::sharing);

			if (made)
				recent[random() % recent.size()].swap(made);
		}
		around_calls = nullptr;
	};

	for (int thread = 0; thread < threads; thread++)
		all.emplace_back(run, std::mt19937(seed * 100 + thread));
	for (std::thread &thread : all)
		thread.join();
	for (model_queue &queue : world.queues)
		world.wait(queue);
	traced.wait_to_drop = 0;
}

static bool check_mixtures(int threads)
{
	runtime gpu;

	for (unsigned seed = 1; seed <= 12; seed++) {
		run_mixture(gpu, seed, threads, 1600 / threads);
		if (!is_faultless("seed " + std::to_string(seed)))
			return false;
	}
	return true;
}

// The check of that check: each wait of one mixture is dropped in turn. A wait may
// tell nothing new, or only what no step was promised, and then there is no fault to find.
static bool check_dropped_waits()
{
	runtime gpu;
	long waits, needed = 0, found = 0;

	run_mixture(gpu, 1, 1, 120);
	waits = traced.waits;
	for (long number = 1; number <= waits; number++) {
		run_mixture(gpu, 1, 1, 120, number);
		needed += traced.dropped_wait_was_needed;
		found += !traced.fault.empty();
	}
	std::printf("  of %ld waits, %ld told something new, and %ld were missed when dropped\n",
		    waits, needed, found);
	return found > 30 && found > needed / 2;
}

// ---- Every order of two threads ----

static bool is_asleep(pid_t thread)
{
	std::ifstream file("/proc/self/task/" + std::to_string(thread) + "/stat");
	std::string number, name, state;

	return file >> number >> name >> state && state == "S";
}

// Runs `first`, and at its pause of that number runs `second` in another thread, until that has
// ended or waits for a lock. False if `first` has fewer pauses.
static bool interrupt(int pause, std::function<void()> first, std::function<void()> second)
{
	std::atomic<pid_t> other_id{ 0 };
	std::atomic<bool> has_ended{ false };
	std::thread other;
	std::function<void()> count_down = [&] {
		if (pause-- != 0)
			return;
		other = std::thread([&] { other_id = gettid(), second(), has_ended = true; });
		while (!has_ended && !(other_id && is_asleep(other_id)))
			usleep(20);
	};

	around_calls = &count_down;
	first();
	around_calls = nullptr;
	if (pause >= 0)
		return false;
	other.join();
	return true;
}

// Afterwards a wait, or a barrier, must cover what both threads did.
static bool run_pair(runtime &gpu, ur_queue_flags_t kind, const step &first, const step &second,
		     int pause, bool ends_with_barrier)
{
	model world(gpu, { kind, out_of_order });
	model_queue &queue = world.queues[0], &other = world.queues[1];
	event_list list = { world.fill(queue), world.fill(queue), world.fill(other) };
	bool has_paused = interrupt(
		pause, [&] { first.take(world, queue, other, list); },
		[&] { second.take(world, queue, other, list); });

	if (ends_with_barrier)
		world.barrier(queue, {}, false);
	else
		world.wait(queue);
	world.fill(queue);
	world.copy(queue, {}, false);
	return has_paused;
}

static bool check_pauses(ur_queue_flags_t kind)
{
	runtime gpu;
	long orders = 0;
	bool right = true;

	for (const step &first : steps)
		for (const step &second : steps)
			for (int i = 0; run_pair(gpu, kind, first, second, i / 2, i % 2); i++) {
				orders++;
				if (!is_faultless(std::string(second.name) + " during " +
						  first.name)) {
					right = false;
					break;
				}
			}
	std::printf("  %ld orders\n", orders);
	return right;
}

// For ThreadSanitizer to find: two threads have the adapter answer into one variable, and only the
// driver's lock stands between them.
static bool stage_race()
{
	runtime gpu;
	model world(gpu, { in_order });
	shared_event event = world.fill(world.queues[0]);
	ur_event_status_t state;
	auto ask = [&] {
		MUST(urEventGetInfo(event->handle, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS,
				    sizeof(state), &state, nullptr));
	};

	return interrupt(0, ask, [&] { ask(), world.fill(world.queues[0]); });
}

// ---- Native handles ----

static bool check_kept_stream()
{
	runtime gpu;
	model world(gpu, { in_order, out_of_order });
	bool same = true;

	for (model_queue &queue : world.queues)
		for (int round = 0; round < 3; round++) {
			world.work_in_kept_stream(queue);
			world.wait(queue);
		}
	for (model_queue &queue : world.queues)
		same &= model::stream_of(queue.handle) == queue.kept_stream;
	return is_faultless("kept stream") & report("  a thread gets the same stream again", same);
}

static bool check_native_events()
{
	runtime gpu;
	model world(gpu, { in_order });
	shared_event native = world.native_event(world.fill(world.queues[0]));

	world.fill(world.add_queue_on(nullptr), { native });
	world.wait(native);
	return report("  complete after a wait", world.is_complete(native)) &
	       is_faultless("on the default stream");
}

static bool check_default_stream()
{
	constexpr ur_queue_flags_t with = UR_QUEUE_FLAG_USE_DEFAULT_STREAM;
	runtime gpu;
	model world(gpu, { in_order, with, with | out_of_order, with | profiling,
			   with | UR_QUEUE_FLAG_PRIORITY_HIGH });
	bool right = true;

	for (model_queue &queue : world.queues) {
		unsigned flags;

		MUST(cuStreamGetFlags(world.kept_stream(queue), &flags));
		right &= flags == (queue.flags & with ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
	}
	return right;
}

// ---- Exit ----

// As the destructor of a static object that was made before the driver started.
static bool check_quiet_exit()
{
	static runtime *gpu;
	static void *memory;
	static ur_mem_handle_t buffer;

	std::atexit([] {
		const double pattern = 0.1;
		ur_event_handle_t event;
		bool right = !urEnqueueUSMFill(gpu->queue, memory, sizeof(pattern), &pattern,
					       8 << 20, 0, nullptr, &event) &&
			     !urEventWait(1, &event) && !urEventRelease(event);

		right &= !urUSMFree(gpu->context, memory) && !urMemRelease(buffer);
		_exit(!report("quiet-exit", right && !urQueueRelease(gpu->queue)));
	});
	gpu = new runtime;
	gpu->queue = gpu->queue_on(gpu->device, out_of_order);
	MUST(urUSMDeviceAlloc(gpu->context, gpu->device, nullptr, nullptr, 8 << 20, &memory));
	MUST(urMemBufferCreate(gpu->context, UR_MEM_FLAG_READ_WRITE, 1, nullptr, &buffer));
	MUST(urEnqueueMemBufferWrite(gpu->queue, buffer, true, 0, 1, "", 0, nullptr, nullptr));
	if (void *shut_down = dlsym(RTLD_DEFAULT, "mock_shut_down"))
		std::atexit(reinterpret_cast<void (*)()>(shut_down));
	std::exit(2);
}

// ---- What a command costs ----

using call_counts = std::map<std::string, long>;

// The driver's calls in a step, once the queue has what it needs.
template <class Step> static bool makes_calls(const char *name, Step step, call_counts wanted)
{
	for (int i = 0; i < 10; i++)
		step();
	traced.calls.clear();
	step();
	for (auto &[call, count] : traced.calls == wanted ? call_counts() : traced.calls)
		std::printf("  %ld of %s\n", count, call.c_str());
	return report(name, traced.calls == wanted);
}

static bool check_calls()
{
	runtime gpu;
	model world(gpu, { in_order, out_of_order, profiling, out_of_order });
	model_queue &ordered = world.queues[0], &free = world.queues[1], &timed = world.queues[2];
	model_queue &chained = world.queues[3];
	shared_event last = world.fill(chained);
	auto records = [](long count) {
		return call_counts{ { "cuMemsetD8Async", 1 }, { "cuEventRecord", count } };
	};
	bool right = makes_calls(
		"  in order", [&] { world.fill(ordered); }, records(1));

	right &= makes_calls(
		"  with profiling", [&] { world.fill(timed); }, records(2));
	right &= makes_calls(
		"  with a barrier", [&] { world.fill(free), world.barrier(free); }, records(2));
	right &= makes_calls(
		"  in a chain", [&] { last = world.fill(chained, { last }); }, records(1));
	return right & makes_calls("  an idle wait", [&] { world.wait(ordered); }, {});
}

// Also after a barrier, and however many commands were waited for one by one.
static bool check_overlap()
{
	runtime gpu;
	model world(gpu, { out_of_order });
	model_queue &queue = world.queues[0];
	bool right = true;

	for (int round = 0; round < 3; round++) {
		commands running;

		for (int i = 0; i < 100; i++) {
			world.fill(queue);
			right &= (submitting.does_follow & running).none();
			running.set(submitting.number);
		}
		for (int i = 0; i < 200; i++) {
			world.wait(i % 2 ? world.fill(queue) : world.copy(queue, {}, false));
			right &= (submitting.does_follow & running).none();
		}
		if (round == 0)
			world.barrier(queue);
		else
			world.wait(queue);
	}
	return right;
}

int main(int count, char **words)
{
	std::vector<named_check> checks = {
		{ "mixture", [] { return check_mixtures(1); } },
		{ "mixture-in-threads", [] { return check_mixtures(4); } },
		{ "dropped-waits", check_dropped_waits },
		{ "pauses-in-order", [] { return check_pauses(in_order); } },
		{ "pauses-out-of-order", [] { return check_pauses(out_of_order | profiling); } },
		{ "staged-race", stage_race },
		{ "kept-stream", check_kept_stream },
		{ "native-events", check_native_events },
		{ "default-stream", check_default_stream },
		{ "quiet-exit", check_quiet_exit },
		{ "calls", check_calls },
		{ "overlap", check_overlap },
	};

	return run_checks(checks, words + 1, words + count);
}
