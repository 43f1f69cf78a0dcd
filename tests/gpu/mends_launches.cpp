// Checks of the mends that let a launch, an allocation or a program be made. The arguments are
// names of checks.
#include "mends_shared.hpp"

static mock_launch last_launch;
static int launches;

extern "C" void mock_kernel_idle(const mock_launch *launch)
{
	last_launch = *launch;
	launches++;
}

extern "C" void mock_kernel_urpack_fill(const mock_launch *launch)
{
	mock_kernel_idle(launch);
}

// The start of the name that SYCL's headers give a kernel whose range they rounded up.
#define ROUNDED _ZTSN4sycl3_V16detail18RoundedRangeKernelI
#define JOIN(prefix, name) prefix##name
#define EFFECT_OF(name) JOIN(mock_kernel_, name)
#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

extern "C" void EFFECT_OF(ROUNDED)(const mock_launch *launch)
{
	mock_kernel_idle(launch);
}

static std::string last_error(const runtime &gpu)
{
	const char *message = "";
	int32_t code;

	urAdapterGetLastError(gpu.adapter, &message, &code);
	return message;
}

// ---- Launches ----

static bool check_launch_range()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	ur_event_handle_t event;

	launches = 0;
	MUST(gpu.try_launch(kernel, {}, nullptr, { 4, 4, 0 }));
	MUST(gpu.try_launch(kernel, {}, &event, { 4, 0, 4 }));
	finish(event);

	bool right = report("  an empty range", !launches);
	ur_result_t refusal = gpu.try_launch(kernel, {}, nullptr, { 4, 100003, 4 });

	// libsycl would divide by zero to explain UR_RESULT_ERROR_INVALID_VALUE.
	return report("  too many groups",
		      refusal == UR_RESULT_ERROR_ADAPTER_SPECIFIC &&
			      last_error(gpu).find("100003 items") != std::string::npos) &&
	       right;
}

static bool check_last_error()
{
	runtime gpu;
	ur_kernel_handle_t kernel = gpu.idle_kernel();
	size_t one = 1;
	auto refuse_range = [&] { gpu.try_launch(kernel, {}, nullptr, { 1, 100003 }); };
	auto says = [&](const char *words) {
		return last_error(gpu).find(words) != std::string::npos;
	};

	// Nothing asks for the first message.
	refuse_range();
	gpu.try_launch(gpu.kernel(idle_ptx, "idle"), { { argument::LOCAL, 4 << 20 } }, nullptr,
		       { 1 }, &one);

	bool right = report("  the source's", says("local memory"));

	refuse_range();
	return report("  a mend's", says("work-groups")) && right;
}

static bool check_rounded_range()
{
	runtime gpu;
	auto launched_with = [&](const char *name, size_t x, size_t y) {
		MUST(gpu.try_launch(gpu.kernel(idle_ptx, name), {}, nullptr, { x, y }));
		return std::pair<size_t, size_t>(last_launch.grid[0] * last_launch.block[0],
						 last_launch.block[0]);
	};

	count_on_mock(MOCK_MODULES);

	auto [items, group] = launched_with(NAME_OF(ROUNDED), 8191, 8192);
	bool right = report("  is padded", items >= 8191 && items <= 8192 && group >= 32);

	right &= report("  but not beyond an int",
			launched_with(NAME_OF(ROUNDED), INT32_MAX - 31, 1).first == INT32_MAX - 31);
	return report("  no other is", launched_with("idle", 8191, 8192).first == 8191) && right;
}

static bool check_large_arguments()
{
	runtime gpu;
	std::vector<char> table(32000);
	size_t most = 0;
	auto *ptx = ".version 8.1\n.target sm_70\n.address_size 64\n"
		    ".visible .entry large(.param .align 4 .b8 table[32000]) { ret; }\n";

	MUST(urDeviceGetInfo(gpu.device, UR_DEVICE_INFO_MAX_PARAMETER_SIZE, sizeof(most), &most,
			     nullptr));
	std::printf("  at most %zu bytes\n", most);
	return !gpu.try_launch(gpu.kernel(ptx, "large"),
			       { { argument::VALUE, table.size(), table.data() } }) &&
	       most >= table.size();
}

static bool check_empty_commands()
{
	runtime gpu;
	void *shared;
	ur_event_handle_t earlier, event;
	ur_mem_handle_t buffer = new_buffer(gpu);
	ur_event_status_t state;
	graph recorded(gpu);

	MUST(urUSMSharedAlloc(gpu.context, gpu.device, nullptr, nullptr, 64, &shared));
	earlier = fill(gpu.queue_on(gpu.device), buffer, 1);
	if (urEnqueueUSMPrefetch(gpu.queue, shared, 0, 0, 1, &earlier, &event))
		return false;
	finish(event);
	MUST(urEventGetInfo(earlier, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			    nullptr));
	MUST(urEnqueueUSMAdvise(gpu.queue, shared, 0, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, &event));
	finish(event);
	MUST(recorded.append_copy(shared, shared, 0));
	MUST(recorded.append_fill(buffer, 2, 0, 0));
	MUST(urCommandBufferFinalizeExp(recorded.commands));
	recorded.run();
	return state == UR_EVENT_STATUS_COMPLETE && holds(gpu.queue, buffer, 1, 0, 1);
}

// ---- Programs ----

// Only the mock driver takes it. Each entry has a kind, which is 1 for PTX and 2 for machine code.
static ur_program_handle_t built_fatbin(runtime &gpu, std::vector<uint32_t> kinds,
					const char *variable = nullptr)
{
	std::vector<uint32_t> words = { 0xba55ed50, 0x100001, uint32_t(24 * kinds.size()), 0 };
	ur_program_metadata_t metadata = { variable, UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY, 9 };
	ur_program_properties_t properties = { UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, nullptr, 1,
					       &metadata };
	ur_program_handle_t program;
	char mapping[] = "12345678v";

	count_on_mock(MOCK_MODULES);
	metadata.value.pData = mapping;
	for (uint32_t kind : kinds)
		words.insert(words.end(), { kind, 16, 8, 0, 0, 0 });

	size_t size = 4 * words.size();
	// Never freed, since a source with no mend reads it later.
	auto *bytes = reinterpret_cast<const uint8_t *>((new auto(words))->data());

	MUST(urProgramCreateWithBinary(gpu.context, 1, &gpu.device, &size, &bytes,
				       variable ? &properties : nullptr, &program));
	MUST(urProgramBuild(gpu.context, program, nullptr));
	return program;
}

static bool check_heavy_reduction()
{
	constexpr char reduction[] = "_ZTSZN4sycl3_V16detail16NDRangeReduction_heavy";
	runtime gpu;
	auto launches = [&](ur_program_handle_t program, const char *name, size_t group) {
		ur_kernel_handle_t kernel;

		MUST(urKernelCreate(program, name, &kernel));
		return gpu.try_launch(kernel, {}, nullptr, { group }, &group) == UR_RESULT_SUCCESS;
	};
	ur_program_handle_t program = built_fatbin(gpu, { 2, 1 });
	bool right = launches(program, "idle", 1);
	long before = count_on_mock(MOCK_MODULE_LOADS);
	auto loads = [&] { return count_on_mock(MOCK_MODULE_LOADS) - before; };

	right &= report("  a group that fits", launches(program, reduction, 512) && !loads());
	right &= report("  another kernel is refused", !launches(program, "heavy", 1024));
	right &= report("  the largest group",
			launches(program, reduction, 1024) && launches(program, reduction, 1000));
	right &= report("  is compiled once", loads() == 1);
	right &= report("  with no PTX", !launches(built_fatbin(gpu, { 2 }), reduction, 1024));
	program = built_fatbin(gpu, { 2, 1 }, "v@global_id_mapping");
	return report("  with a device_global", !launches(program, reduction, 1024)) && right;
}

static bool check_program_link()
{
	runtime gpu;
	ur_program_handle_t input = built_fatbin(gpu, { 2, 1 }, "v@global_id_mapping"), linked;
	size_t size;
	void *address;

	return !urProgramLink(gpu.context, 1, &input, nullptr, &linked) &&
	       !urProgramGetGlobalVariablePointer(gpu.device, linked, "v", &size, &address);
}

// Each launch is of the kernel's copy on the queue's GPU, and has that launch's arguments.
static bool runs_on_each(runtime &gpu, ur_program_handle_t program)
{
	ur_kernel_handle_t echo;
	uint64_t *seen, value = 0;
	bool right = true;

	MUST(urKernelCreate(program, "echo", &echo));
	MUST(urProgramRelease(program));
	MUST(urUSMHostAlloc(gpu.context, nullptr, nullptr, sizeof(*seen), (void **)&seen));
	for (ur_device_handle_t device : gpu.devices) {
		arguments given = { { argument::VALUE, 8, &seen },
				    { argument::VALUE, 8, &++value } };

		gpu.queue = gpu.queue_on(gpu.device = device);
		MUST(gpu.try_launch(echo, given));
		MUST(urQueueFinish(gpu.queue));
		right &= *seen == value++;

		graph recorded(gpu);

		MUST(recorded.append(echo, given));
		MUST(urCommandBufferFinalizeExp(recorded.commands));
		recorded.run();
		right &= *seen == value;
	}
	return !urKernelRelease(echo) && right;
}

static bool check_kernel_bundles()
{
	runtime gpu;
	size_t count = gpu.devices.size();
	std::vector<size_t> sizes(count, sizeof(echo_ptx));
	std::vector<const uint8_t *> binaries(count, reinterpret_cast<const uint8_t *>(echo_ptx));
	std::vector<ur_device_handle_t> devices(count);
	ur_program_handle_t program, linked;
	auto create = [&] {
		return urProgramCreateWithBinary(gpu.context, count, gpu.devices.data(),
						 sizes.data(), binaries.data(), nullptr, &program);
	};

	need_gpus(gpu, 2);
	if (create())
		return false;
	MUST(urProgramBuild(gpu.context, program, nullptr));
	MUST(urProgramGetInfo(program, UR_PROGRAM_INFO_DEVICES, count * sizeof(devices[0]),
			      devices.data(), nullptr));
	MUST(urProgramRelease(program));

	bool right =
		report("  one GPU starts", started_gpus().size() == 1 && devices == gpu.devices);

	MUST(create());
	MUST(urProgramCompile(gpu.context, program, nullptr));
	MUST(urProgramLink(gpu.context, 1, &program, nullptr, &linked));
	right &= report("  on each GPU", runs_on_each(gpu, program));
	return report("  linked", runs_on_each(gpu, linked)) && right;
}

#include "mends_memory.hpp"

int main(int count, char **words)
{
	return run_checks({ { "launch-range", check_launch_range },
			    { "last-error", check_last_error },
			    { "rounded-range", check_rounded_range },
			    { "large-arguments", check_large_arguments },
			    { "empty-commands", check_empty_commands },
			    { "heavy-reduction", check_heavy_reduction },
			    { "program-link", check_program_link },
			    { "kernel-bundles", check_kernel_bundles },
			    { "aligned-alloc", check_aligned_alloc },
			    { "native-handles", check_native_handles },
			    { "first-fill", check_first_fill },
			    { "fill-after-cuda", check_fill_after_cuda },
			    { "foreign-fill", check_foreign_fill },
			    { "prepared-memory", check_prepared_memory } },
			  words + 1, words + count);
}
