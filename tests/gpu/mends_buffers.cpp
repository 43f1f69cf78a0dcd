// Checks of buffers on several GPUs. The arguments are names of checks.
#include <random>

#include "mends_shared.hpp"

// One work-item copies that many bytes.
constexpr char copy_ptx[] =
	PTX_HEAD ".visible .entry copy(.param .u64 to, .param .u64 from, .param .u64 size) {\n"
		 ".reg .u64 %to, %from, %size; .reg .u32 %byte; .reg .pred %more;\n"
		 "ld.param.u64 %to, [to]; ld.param.u64 %from, [from]; ld.param.u64 %size, [size];\n"
		 "NEXT: ld.u8 %byte, [%from]; st.u8 [%to], %byte;\n"
		 "add.u64 %from, %from, 1; add.u64 %to, %to, 1; sub.u64 %size, %size, 1;\n"
		 "setp.ne.u64 %more, %size, 0; @%more bra NEXT; ret; }\n";

extern "C" void mock_kernel_copy(const mock_launch *launch)
{
	auto number = [&](int index) { return *static_cast<size_t *>(launch->arguments[index]); };

	if (launch->stream)
		cuMemcpyAsync(number(0), number(1), number(2), CUstream(launch->stream));
}

static bool copies_see_other_gpu(runtime &gpu)
{
	ur_queue_handle_t there = gpu.queue_on(gpu.devices[0]), here = gpu.queue;
	auto filled_there = [&](char value) {
		ur_mem_handle_t buffer = new_buffer(gpu);

		finish(fill(there, buffer, value));
		return buffer;
	};
	ur_mem_handle_t from = new_buffer(gpu), to = filled_there(2);
	ur_event_handle_t written = fill(there, from, 1), done;
	char bytes[16];

	MUST(urEnqueueMemBufferCopy(here, from, to, 0, 0, 100, 1, &written, &done));
	finish(done);

	bool right = report("  a copy", holds(there, to, 1, 100, 2));

	to = filled_there(3);
	MUST(urEnqueueMemBufferCopyRect(here, filled_there(4), to, {}, {}, { 64, 2, 1 }, 64, 128,
					64, 128, 0, nullptr, &done));
	finish(done);
	right &= report("  a copy of rows", holds(there, to, 4, 128, 3));
	finish(fill(here, to = filled_there(5), 6, 200));
	right &= report("  a fill", holds(there, to, 6, 200, 5));
	std::fill_n(bytes, sizeof(bytes), 8);
	MUST(urEnqueueMemBufferWrite(here, to = filled_there(7), true, 0, sizeof(bytes), bytes, 0,
				     nullptr, nullptr));
	return report("  a write", holds(there, to, 8, sizeof(bytes), 7)) && right;
}

// Random commands on buffers and sub-buffers, beside a model in the host's memory. As with libsycl,
// a command depends only on those that it conflicts with, and the host waits only for its reads.
class model
{
      public:
	model(runtime &gpu, unsigned seed) : gpu(gpu), random(seed)
	{
		for (ur_device_handle_t device : gpu.devices) {
			gpu.device = device;
			kernels.push_back(gpu.kernel(copy_ptx, "copy"));
			queues.push_back(
				gpu.queue_on(device, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE));
		}
		for (size_t whole = 0; whole < wholes; whole++) {
			views.push_back({ new_buffer(gpu), whole * buffer_size, buffer_size });
			finish(fill(gpu.queue, views.back().buffer, 0));
			add_part(views[views.size() - 1], 0, 2);
			add_part(views[views.size() - 2], 1, 2);
			add_part(views[views.size() - 3], 2, 2);
		}
	}

	// False if a read got the wrong bytes.
	bool step()
	{
		size_t on = random() % queues.size(), first = random() % views.size();
		size_t other = (first / 4 + 1) % wholes * 4 + random() % 4;

		gpu.device = gpu.devices[on];
		gpu.queue = queues[on];
		switch (random() % 6) {
		case 0:
			return read(views[first]);
		case 1:
		case 2:
			copy(views[first], views[other], random() % 2 ? kernels[on] : nullptr);
			return true;
		default:
			write(views[first]);
			return true;
		}
	}

      private:
	static constexpr size_t wholes = 3, quarter = buffer_size / 4;

	struct view {
		ur_mem_handle_t buffer;
		size_t start, size; // in `bytes`
	};

	// The commands that used a quarter of a buffer since its last write, that one first.
	struct history {
		std::vector<ur_event_handle_t> write, reads;
	};

	runtime &gpu;
	std::mt19937 random;
	std::vector<ur_queue_handle_t> queues;
	std::vector<ur_kernel_handle_t> kernels;
	std::vector<view> views;
	std::vector<char> bytes = std::vector<char>(wholes * buffer_size);
	history histories[wholes * 4];
	std::vector<ur_event_handle_t> after;

	void add_part(view whole, size_t first_quarter, size_t quarters)
	{
		ur_buffer_region_t region = { UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr,
					      first_quarter * quarter, quarters * quarter };

		views.push_back({ nullptr, whole.start + region.origin, region.size });
		MUST(urMemBufferPartition(whole.buffer, UR_MEM_FLAG_READ_WRITE,
					  UR_BUFFER_CREATE_TYPE_REGION, &region,
					  &views.back().buffer));
	}

	template <class Visit> void each_history(const view &of, Visit visit)
	{
		std::for_each_n(histories + of.start / quarter, of.size / quarter, visit);
	}

	// `command` gets the address for its event. Either view may be null.
	template <class Command> void submit(const view *written, const view *read, Command command)
	{
		auto depend_on = [&](auto &all) {
			after.insert(after.end(), all.begin(), all.end());
		};
		ur_event_handle_t event;

		after = {};
		if (read)
			each_history(*read, [&](history &one) { depend_on(one.write); });
		if (written)
			each_history(*written, [&](history &one) {
				depend_on(one.write), depend_on(one.reads);
			});
		MUST(command(after.size(), after.empty() ? nullptr : after.data(), &event));
		if (read)
			each_history(*read, [&](history &one) { one.reads.push_back(event); });
		if (written)
			each_history(*written, [&](history &one) { one = { { event }, {} }; });
	}

	std::pair<size_t, size_t> some_of(const view &whole)
	{
		size_t offset = random() % 2 ? 0 : random() % whole.size;

		return { offset,
			 whole.size - offset - random() % 2 * (random() % (whole.size - offset)) };
	}

	bool read(const view &from)
	{
		auto [offset, size] = some_of(from);
		std::vector<char> got(size);

		submit(nullptr, &from, [&, offset = offset](auto... rest) {
			return urEnqueueMemBufferRead(gpu.queue, from.buffer, true, offset,
						      got.size(), got.data(), rest...);
		});
		return std::equal(got.begin(), got.end(), &bytes[from.start + offset]);
	}

	void write(const view &to)
	{
		auto [offset, size] = some_of(to);
		char value = char(random()), *start = &bytes[to.start + offset];
		unsigned way = random() % 3;

		std::fill_n(start, size, value);
		submit(&to, nullptr, [&, offset = offset, size = size](auto... rest) {
			if (way == 0)
				return urEnqueueMemBufferWrite(gpu.queue, to.buffer, true, offset,
							       size, start, rest...);
			if (way == 1)
				return urEnqueueMemBufferFill(gpu.queue, to.buffer, &value, 1,
							      offset, size, rest...);

			graph recorded(gpu);

			MUST(recorded.append_fill(to.buffer, value, offset, size));
			MUST(urCommandBufferFinalizeExp(recorded.commands));
			return urEnqueueCommandBufferExp(gpu.queue, recorded.commands, rest...);
		});
	}

	// By the kernel, if there is one.
	void copy(const view &to, const view &from, ur_kernel_handle_t kernel)
	{
		size_t size = 1 + random() % std::min(to.size, from.size);
		arguments given = {
			{ argument::BUFFER, 8, nullptr, to.buffer, UR_MEM_FLAG_WRITE_ONLY },
			{ argument::BUFFER, 8, nullptr, from.buffer, UR_MEM_FLAG_READ_ONLY },
			{ argument::VALUE, sizeof(size), &size }
		};

		std::copy_n(&bytes[from.start], size, &bytes[to.start]);
		submit(&to, &from, [&](uint32_t count, auto *list, ur_event_handle_t *event) {
			if (kernel)
				return gpu.try_launch(kernel, given, event, { 1 }, nullptr, after);
			return urEnqueueMemBufferCopy(gpu.queue, from.buffer, to.buffer, 0, 0, size,
						      count, list, event);
		});
	}
};

static bool check_random_commands()
{
	runtime gpu;

	need_gpus(gpu, 2);
	for (unsigned seed = 1; seed <= 20; seed++) {
		model commands(gpu, seed);

		for (int step = 0; step < 300; step++)
			if (!commands.step())
				return std::printf("  seed %u, step %d\n", seed, step), false;
	}
	return true;
}

// What the queue's GPU has, with no move for this read.
static bool own_copy_holds(runtime &gpu, ur_mem_handle_t buffer, char value)
{
	ur_native_handle_t memory;
	char bytes[buffer_size];

	MUST(urMemGetNativeHandle(buffer, gpu.device, &memory));
	MUST(urEnqueueUSMMemcpy(gpu.queue, true, bytes, (void *)memory, buffer_size, 0, nullptr,
				nullptr));
	return all_are(bytes, buffer_size, value);
}

static bool graphs_and_host_tasks_fetch(runtime &gpu)
{
	ur_queue_handle_t there = gpu.queue_on(gpu.devices[0]);
	ur_mem_handle_t first = new_buffer(gpu), second = new_buffer(gpu);
	uint64_t *seen;
	graph recorded(gpu);

	MUST(urUSMHostAlloc(gpu.context, nullptr, nullptr, sizeof(*seen), (void **)&seen));
	MUST(recorded.append(
		gpu.kernel(echo_ptx, "echo"),
		{ { argument::VALUE, 8, &seen }, { argument::BUFFER, 8, nullptr, first } }));
	MUST(urCommandBufferFinalizeExp(recorded.commands));
	finish(fill(there, first, 1));
	recorded.run();

	bool right = report("  a graph's kernel", own_copy_holds(gpu, first, 1));

	finish(fill(there, first, 2));
	finish(fill(there, second, 3));
	MUST(recorded.set_buffer(1, second));
	recorded.run();
	right &= report("  an updated graph",
			own_copy_holds(gpu, second, 3) && own_copy_holds(gpu, first, 1));
	MUST(urEnqueueNativeCommandExp(
		gpu.queue, [](ur_queue_handle_t, void *) {}, nullptr, 1, &first, nullptr, 0,
		nullptr, nullptr));
	return report("  a host task", own_copy_holds(gpu, first, 2)) && right;
}

static bool mapping_sees_other_gpu(runtime &gpu)
{
	ur_queue_handle_t there = gpu.queue_on(gpu.devices[0]);
	ur_mem_handle_t buffer = new_buffer(gpu);
	void *mapped;

	finish(fill(there, buffer, 1));
	MUST(urEnqueueMemBufferMap(gpu.queue, buffer, true, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 0,
				   buffer_size, 0, nullptr, nullptr, &mapped));

	bool right = all_are(mapped, buffer_size, 1);

	std::memset(mapped, 2, 10);
	MUST(urEnqueueMemUnmap(gpu.queue, buffer, mapped, 0, nullptr, nullptr));
	MUST(urQueueFinish(gpu.queue));
	return report("  mapping", right && holds(there, buffer, 2, 10, 1));
}

static bool check_buffer_migration()
{
	runtime gpu;

	need_gpus(gpu, 2);

	bool right = copies_see_other_gpu(gpu);

	right &= mapping_sees_other_gpu(gpu);
	return graphs_and_host_tasks_fetch(gpu) && right;
}

// A read by the host takes no memory on the reading queue's GPU.
static bool check_host_read()
{
	runtime gpu;

	need_gpus(gpu, 2);

	ur_mem_handle_t buffer = new_buffer(gpu);

	finish(fill(gpu.queue_on(gpu.devices[0]), buffer, 1));

	long before = count_on_mock(MOCK_ALLOCATIONS);

	return holds(gpu.queue, buffer, 1, 0, 1) && count_on_mock(MOCK_ALLOCATIONS) == before;
}

int main(int count, char **words)
{
	return run_checks({ { "buffer-migration", check_buffer_migration },
			    { "random-buffer-commands", check_random_commands },
			    { "host-read", check_host_read } },
			  words + 1, words + count);
}
