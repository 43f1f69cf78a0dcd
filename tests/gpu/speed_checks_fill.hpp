// The part of speed_checks.cpp that is about fills.
#pragma once

// Around each fill lies a margin that must keep its value.
constexpr unsigned char blank = 0xee;
constexpr size_t margin = 32, large = (1 << 20) + 1000;

static bytes pattern_of(size_t period)
{
	bytes pattern(period);

	for (size_t i = 0; i < period; i++)
		pattern[i] = (7 * i + i / 200 + period) % 200;
	return pattern;
}

static void write_row(bytes &image, size_t at, const bytes &pattern, size_t size)
{
	for (size_t done = 0; done < size; done += pattern.size())
		std::memcpy(&image[at + done], pattern.data(), pattern.size());
}

enum class way {
	usm,
	buffer,
	usm_in_graph,
	buffer_in_graph
};

struct filler : gpu {
	static constexpr size_t room = 40 << 20;
	char *memory = allocate(room);
	ur_mem_handle_t buffer;

	filler()
	{
		TRY(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, room, nullptr, &buffer));
	}

	ur_result_t in_graph(bool usm, const bytes &pattern, size_t offset, size_t size,
			     ur_event_handle_t after, ur_event_handle_t *done)
	{
		ur_exp_command_buffer_desc_t plain = { UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC };
		ur_exp_command_buffer_handle_t graph;
		ur_exp_command_buffer_sync_point_t point;

		TRY(urEventWait(1, &after));
		TRY(urCommandBufferCreateExp(context, device, &plain, &graph));

		ur_result_t result =
			usm ? urCommandBufferAppendUSMFillExp(
				      graph, memory + offset, pattern.data(), pattern.size(), size,
				      0, nullptr, 0, nullptr, &point, nullptr, nullptr)
			    : urCommandBufferAppendMemBufferFillExp(
				      graph, buffer, pattern.data(), pattern.size(), offset, size,
				      0, nullptr, 0, nullptr, &point, nullptr, nullptr);

		if (!result) {
			TRY(urCommandBufferFinalizeExp(graph));
			TRY(urEnqueueCommandBufferExp(queue, graph, 0, nullptr, done));
			TRY(urEventWait(1, done));
		}
		TRY(urCommandBufferReleaseExp(graph));
		return result;
	}

	// Only events order the steps, so this also tries the fill's wait list and its event.
	bool fills(way how, const bytes &pattern, size_t offset, size_t size)
	{
		bool usm = how == way::usm || how == way::usm_in_graph;
		bytes wanted(offset + size + margin, blank), got(wanted.size());
		ur_event_handle_t cleared, filled;
		ur_result_t result;

		write_row(wanted, offset, pattern, size);
		if (usm)
			set(memory, blank, wanted.size(), &cleared);
		else
			TRY(urEnqueueMemBufferFill(queue, buffer, &blank, 1, 0, wanted.size(), 0,
						   nullptr, &cleared));
		if (how == way::usm)
			result = urEnqueueUSMFill(queue, memory + offset, pattern.size(),
						  pattern.data(), size, 1, &cleared, &filled);
		else if (how == way::buffer)
			result = urEnqueueMemBufferFill(queue, buffer, pattern.data(),
							pattern.size(), offset, size, 1, &cleared,
							&filled);
		else
			result = in_graph(usm, pattern, offset, size, cleared, &filled);
		if (result) {
			TRY(urQueueFinish(queue));
			return false;
		}
		if (usm)
			got = read(memory, got.size(), filled);
		else
			TRY(urEnqueueMemBufferRead(queue, buffer, true, 0, got.size(), got.data(),
						   1, &filled, nullptr));
		return got == wanted && (how == way::usm ? is_usm_fill(filled) : true);
	}

	static bool is_usm_fill(ur_event_handle_t event)
	{
		ur_command_t type;

		TRY(urEventGetInfo(event, UR_EVENT_INFO_COMMAND_TYPE, sizeof(type), &type,
				   nullptr));
		return type == UR_COMMAND_USM_FILL;
	}

	bool fills_all(way how)
	{
		for (size_t period : { 1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 100, 1023, 1024, 1030 }) {
			bytes pattern = pattern_of(period);
			bool right =
				fills(how, pattern, margin + period % 16, large / period * period);

			for (size_t offset : { 0, 1, 2, 4, 15 })
				for (size_t count : { 1, 2, 11, 300 })
					right &= fills(how, pattern, margin + offset,
						       count * period);
			// Then one that repeats within itself.
			if (!right || !fills(how, bytes(period, 9), margin + 1, 50 * period))
				return std::printf("a pattern of %zu bytes\n", period), false;
		}
		return true;
	}
};

static bool check_fill()
{
	filler on;
	bytes odd = pattern_of(3);
	// So large that each thread of the kernel writes several pieces.
	bool right = report("a large fill is one pass",
			    on.fills(way::usm, odd, 5, 3 * (12 << 20)) && !strided_memsets);

	right &= report("USM", on.fills_all(way::usm));
	right &= report("buffers", on.fills_all(way::buffer));
	right &= report("USM in a graph", on.fills_all(way::usm_in_graph));
	right &= report("buffers in a graph", on.fills_all(way::buffer_in_graph));

	ur_result_t too_long = urEnqueueUSMFill(on.queue, on.memory + on.room - 3, 3, odd.data(),
						3 << 20, 0, nullptr, nullptr);

	right &= report("a fill beyond the allocation is refused",
			too_long == UR_RESULT_ERROR_INVALID_VALUE && !urQueueFinish(on.queue));
	too_long = urEnqueueMemBufferFill(on.queue, on.buffer, odd.data(), 3, on.room - 3, 3 << 20,
					  0, nullptr, nullptr);
	return right &
	       report("and one beyond the buffer", too_long == UR_RESULT_ERROR_INVALID_SIZE);
}

// The process's first large fill, in a stream that the program is capturing. It needs a real
// driver.
static bool check_capture()
{
	auto driver = [](const char *name, auto... arguments) {
		TRY(reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(RTLD_DEFAULT, name))(
			arguments...));
	};
	gpu on;
	bytes pattern = pattern_of(24), wanted(24 << 16);
	char *memory = on.allocate(wanted.size());
	ur_native_handle_t stream;
	CUgraphExec executable;
	CUgraph graph;

	on.queue = on.queue_on(on.device);
	on.idle_kernel();
	TRY(urQueueGetNativeHandle(on.queue, nullptr, &stream));
	driver("cuStreamBeginCapture_v2", stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
	TRY(urEnqueueUSMFill(on.queue, memory, 24, pattern.data(), wanted.size(), 0, nullptr,
			     nullptr));
	driver("cuStreamEndCapture", stream, &graph);
	TRY(cuGraphInstantiateWithFlags(&executable, graph, 0));
	on.set(memory, blank, wanted.size());
	TRY(cuGraphLaunch(executable, CUstream(stream)));
	write_row(wanted, 0, pattern, wanted.size());
	return report("a captured fill", on.read(memory, wanted.size()) == wanted);
}
