// Checks of the mends that show at the Unified Runtime's interface. The arguments are names of
// mends. Link with -rdynamic, so that the adapter's calls come to the functions below.
#include <dlfcn.h>
#include <thread>

#include "mends_shared.hpp"

static std::atomic<long> occupancy_questions, live_events, allocations, dynamic_limit;

#define IN_DRIVER(function, symbol) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, symbol))

CUresult cuOccupancyMaxPotentialBlockSize(int *groups, int *size, CUfunction kernel,
					  CUoccupancyB2DSize local_size_of, size_t local_size,
					  int limit)
{
	occupancy_questions++;
	return IN_DRIVER(cuOccupancyMaxPotentialBlockSize, "cuOccupancyMaxPotentialBlockSize")(
		groups, size, kernel, local_size_of, local_size, limit);
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute what, int value)
{
	dynamic_limit = value;
	return IN_DRIVER(cuFuncSetAttribute, "cuFuncSetAttribute")(kernel, what, value);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	live_events++;
	return IN_DRIVER(cuEventCreate, "cuEventCreate")(event, flags);
}

CUresult cuEventDestroy(CUevent event)
{
	live_events--;
	return IN_DRIVER(cuEventDestroy, "cuEventDestroy_v2")(event);
}

void *operator new(size_t size)
{
	allocations++;
	return std::malloc(size);
}

// ---- Kernels ----

// It has 32 KiB of static local memory. The mock driver goes by the name.
constexpr char static_local_ptx[] =
	PTX_HEAD ".visible .entry static_local(.param .u32 offset) {\n"
		 ".shared .align 4 .b8 fixed[32768]; .reg .u32 %r; ld.param.u32 %r, [offset];\n"
		 "st.volatile.shared.u32 [fixed + 32764], %r; ret; }\n";

static bool check_null_accessor()
{
	runtime gpu;
	ur_kernel_handle_t echo = gpu.kernel(echo_ptx, "echo");
	ur_mem_handle_t buffer = new_buffer(gpu);
	uint64_t *seen;

	MUST(urUSMHostAlloc(gpu.context, nullptr, nullptr, sizeof(*seen), (void **)&seen));

	auto with = [&](ur_mem_handle_t memory) {
		return arguments{ { argument::VALUE, sizeof(seen), &seen },
				  { argument::BUFFER, sizeof(memory), nullptr, memory } };
	};
	auto launch_gets = [&](ur_mem_handle_t memory) {
		*seen = 1;
		MUST(gpu.try_launch(echo, with(memory)));
		MUST(urQueueFinish(gpu.queue));
		return *seen;
	};
	bool right = report("  a buffer", launch_gets(buffer) > 1);

	MUST(urMemRelease(buffer));
	right &= report("  then none", launch_gets(nullptr) == 0);

	graph recorded(gpu);

	MUST(recorded.append(echo, with(new_buffer(gpu))));
	MUST(urCommandBufferFinalizeExp(recorded.commands));
	*seen = 1;
	MUST(recorded.set_buffer(1, nullptr));
	recorded.run();
	return report("  none in a graph's update", *seen == 0) && right;
}

static bool check_argument_size()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	char value[64] = {};
	auto launch_with = [&](size_t size) {
		return gpu.try_launch(kernel, { { argument::VALUE, size, value } });
	};

	return launch_with(sizeof(int)) == UR_RESULT_SUCCESS &&
	       launch_with(1) == UR_RESULT_SUCCESS &&
	       launch_with(sizeof(value)) == UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
}

static bool check_local_memory()
{
	runtime gpu;
	auto fresh = [&] { return gpu.kernel(static_local_ptx, "static_local"); };
	auto kib = [](size_t count) { return arguments{ { argument::LOCAL, count << 10 } }; };
	ur_kernel_handle_t kernel = fresh();

	// Below 48 KiB, above it only together, and above it alone.
	for (size_t dynamic : { 8, 30, 60, 50, 30 })
		MUST(gpu.try_launch(kernel, kib(dynamic)));
	MUST(urQueueFinish(gpu.queue));

	bool right = report("  a smaller launch leaves the room", dynamic_limit == 60 << 10);

	right &= report("  in a graph", graph(gpu).append(fresh(), kib(30)) == UR_RESULT_SUCCESS);
#if RELEASE >= 20253
	size_t group = 32;
	uint32_t groups = 0;

	MUST(urKernelSuggestMaxCooperativeGroupCount(fresh(), gpu.device, 1, &group, 60 << 10,
						     &groups));
	right &= report("  the number of groups", groups > 1);
#endif
	return report("  more than a GPU has",
		      gpu.try_launch(fresh(), kib(4096)) != UR_RESULT_SUCCESS) &&
	       right;
}

static bool check_group_size()
{
	runtime gpu;

	for (ur_kernel_handle_t kernel : { gpu.idle_kernel(), gpu.idle_kernel() })
		for (int i = 0; i < 5; i++)
			gpu.launch(kernel);
	MUST(urQueueFinish(gpu.queue));
	return occupancy_questions == 2;
}

// A copy of the map of earlier nodes allocates once for each of them.
static bool check_graph_finalize()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	graph recorded(gpu);
	constexpr int nodes = 500;
	long before = allocations;

	for (int i = 0; i < nodes; i++)
		MUST(recorded.append(kernel, {}));
	return allocations - before < 50 * nodes;
}

// Up to oneAPI 2026.1 the answer is a pointer to the program's own copy.
static bool holds_binary(ur_program_handle_t program, const std::string &expected)
{
	std::string held(expected.size(), 0);
	char *start = held.data();

	MUST(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof(start), &start, nullptr));
	return std::string(start, held.size()) == expected;
}

static bool check_program_binary()
{
	runtime gpu;
	std::string ptx = idle_ptx;
	ur_program_handle_t program = gpu.program(ptx.c_str()), linked;
	ur_kernel_handle_t kernel;

	std::fill(ptx.begin(), ptx.end(), '\0');
	MUST(urProgramBuild(gpu.context, program, nullptr));
	MUST(urProgramLink(gpu.context, 1, &program, nullptr, &linked));
	MUST(urKernelCreate(program, "idle", &kernel));
	MUST(urProgramRelease(program));

	// The kernel holds the program now.
	bool right = holds_binary(program, { idle_ptx, sizeof(idle_ptx) });

	MUST(urKernelRelease(kernel));
	return urProgramBuild(gpu.context, linked, nullptr) == UR_RESULT_SUCCESS && right;
}

static bool check_launch_capabilities()
{
#if RELEASE < 20253
	throw skipped{ "this release has no such query" };
#else
	runtime gpu;
	ur_kernel_launch_properties_flags_t flags = 0;
	int major = 0;

	cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
			     int(gpu.devices.size()) - 1);
	MUST(urDeviceGetInfo(gpu.device, UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES, sizeof(flags),
			     &flags, nullptr));
	return flags & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE &&
	       !(flags & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION) == (major < 9);
#endif
}

// ---- Memory ----

// The copy that the driver leaves running takes far longer than the question after it.
static bool check_context_copy()
{
#if RELEASE < 20253
	throw skipped{ "this release has no such copy" };
#else
	runtime gpu;
	constexpr size_t size = 64 << 20;
	std::vector<char> host(size, 7);
	ur_context_handle_t context;
	void *first, *second;
	bool right = true;

	MUST(urContextCreate(1, &gpu.device, nullptr, &context));
	MUST(urUSMDeviceAlloc(context, gpu.device, nullptr, nullptr, size, &first));
	MUST(urUSMDeviceAlloc(context, gpu.device, nullptr, nullptr, size, &second));

	auto copy = [&](void *to, const void *from) {
		MUST(urUSMContextMemcpyExp(context, to, from, size));
		right &= cuStreamQuery(nullptr) == CUDA_SUCCESS;
	};

	copy(first, host.data());
	copy(second, first);
	host.assign(size, 0);
	// This thread has no context.
	std::thread([&] {
		MUST(urUSMContextMemcpyExp(context, host.data(), second, size));
	}).join();
	return right && all_are(host.data(), size, 7);
#endif
}

static bool check_buffer_map()
{
	runtime gpu;
	ur_queue_handle_t slow = gpu.queue_on(gpu.device);
	ur_mem_handle_t pinned = new_buffer(gpu, UR_MEM_FLAG_ALLOC_HOST_POINTER);
	ur_mem_handle_t plain = new_buffer(gpu);
	ur_event_handle_t late, done;
	delay pause;
	void *mapped;
	auto fill_late = [&](ur_mem_handle_t buffer) {
		ur_native_handle_t stream;

		MUST(urQueueGetNativeHandle(slow, nullptr, &stream));
		pause.put_on(CUstream(stream));
		late = fill(slow, buffer, 5);
	};
	auto map = [&](ur_mem_handle_t buffer, ur_map_flags_t flags, ur_event_handle_t *event) {
		MUST(urEnqueueMemBufferMap(gpu.queue, buffer, !event, flags, 0, buffer_size, 1,
					   &late, event, &mapped));
	};

	// Allocating waits for the GPU, so that comes first.
	finish(fill(slow, pinned, 0));
	finish(fill(slow, plain, 0));
	fill_late(pinned);
	map(pinned, UR_MAP_FLAG_READ, nullptr);

	bool right = report("  blocking", all_are(mapped, buffer_size, 5));

	finish(late);
	fill_late(plain);
	map(plain, UR_MAP_FLAG_WRITE_INVALIDATE_REGION, &done);
	finish(done);
	right &= report("  to overwrite", pause.has_ended());
	MUST(urEnqueueMemUnmap(gpu.queue, plain, mapped, 0, nullptr, nullptr));
	map(plain, UR_MAP_FLAG_READ, nullptr);
	fill_late(pinned);
	MUST(urEnqueueMemUnmap(gpu.queue, plain, mapped, 1, &late, &done));
	finish(done);
	right &= report("  unmapping", pause.has_ended());
	finish(late);
	return right;
}

constexpr ur_buffer_region_t region = { UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, 1024,
					buffer_size - 1024 };

// The whole holds 1, and then the part 2.
static ur_mem_handle_t filled_part(runtime &gpu, ur_mem_handle_t whole)
{
	ur_mem_handle_t part;

	MUST(urMemBufferPartition(whole, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION,
				  &region, &part));
	finish(fill(gpu.queue, whole, 1));
	finish(fill(gpu.queue, part, 2, region.size));
	return part;
}

static bool check_sub_buffer()
{
	runtime gpu;
	ur_mem_handle_t whole = new_buffer(gpu);

	filled_part(gpu, whole);

	bool right = report("  its place", holds(gpu.queue, whole, 1, region.origin, 2));

	return report("  one GPU starts", started_gpus().size() == 1) && right;
}

static bool check_queue_release()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	ur_mem_handle_t whole = new_buffer(gpu);
	uint32_t holders;

	MUST(urMemRelease(filled_part(gpu, whole)));
	MUST(urMemRelease(whole));
	MUST(urQueueGetInfo(gpu.queue, UR_QUEUE_INFO_REFERENCE_COUNT, sizeof(holders), &holders,
			    nullptr));

	bool right = report("  after buffers", holders == 1);
	long before = live_events;

	for (int i = 0; i < 10; i++) {
		gpu.queue = gpu.queue_on(gpu.device, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
		gpu.launch(kernel);
		gpu.launch(kernel);
		MUST(urEnqueueEventsWaitWithBarrier(gpu.queue, 0, nullptr, nullptr));
		// The source makes this a barrier of its own, even under the queue mend.
		MUST(gpu.try_launch(kernel, {}, nullptr, { 0 }));
		MUST(urQueueRelease(gpu.queue));
	}
	return report("  after barriers", live_events == before) && right;
}

int main(int count, char **words)
{
	return run_checks({ { "null-accessor", check_null_accessor },
			    { "argument-size", check_argument_size },
			    { "local-memory", check_local_memory },
			    { "group-size", check_group_size },
			    { "graph-finalize", check_graph_finalize },
			    { "program-binary", check_program_binary },
			    { "launch-capabilities", check_launch_capabilities },
			    { "context-copy", check_context_copy },
			    { "buffer-map", check_buffer_map },
			    { "sub-buffer", check_sub_buffer },
			    { "queue-release", check_queue_release } },
			  words + 1, words + count);
}
