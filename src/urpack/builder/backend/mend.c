/* The table of mends: what each is called, and where it takes hold of the source. */
#include "urpack/builder/backend/mend.h"

#include <stddef.h>

#define SHARED(name) "src/adapter/mends/" name ".hpp"
#define OF(backend, name) "src/adapter/" backend "/mends/" name ".hpp"

/* In an edit's text: the statement that was found is still compiled, but never runs. */
#define SKIPPED "if (false) \\0"

/* ---- Faults that both adapters have, in the same code ---- */

static const struct mend native_command = {
	.name = "native-command",
	.summary = "A native command, such as oneMath's call of a library, waits for its "
		   "dependencies, where it read old data",
	.functions = SHARED("native_command"),
};

static const struct mend buffer_map = {
	.name = "buffer-map",
	.summary = "Mapping and unmapping a buffer wait for their dependencies",
	.functions = SHARED("buffer_map"),
};

/* The place is the head of the function, and the amount is a size or a region. */
#define HEAD_OF(operation) "urEnqueueMemBuffer" operation "\\([^{;]* (size|region),[^{;]*\\{"
#define AMOUNT_AND_DEPENDENCIES "urpack::size_of(\\2), numEventsInWaitList, phEventWaitList));"

static const struct mend buffer_migration = {
	.name = "buffer-migration",
	.summary = "A buffer's copies, fills and partial writes see what another GPU wrote",
	.edits = { { "enqueue.cpp", HEAD_OF("(Write|WriteRect|Fill)"),
		     "\\0 UR_CALL(urpack::before_write(hQueue, hBuffer, " AMOUNT_AND_DEPENDENCIES,
		     true },
		   { "enqueue.cpp", HEAD_OF("(Copy|CopyRect)"),
		     "\\0 UR_CALL(urpack::before_copy(hQueue, hBufferSrc, "
		     "hBufferDst, " AMOUNT_AND_DEPENDENCIES,
		     true } },
	.code = { SHARED("buffer_migration") },
};

/* The sub-buffer asks for its parent's memory on each GPU that it uses, not on all at first. */
static const struct mend sub_buffer = {
	.name = "sub-buffer",
	.summary = "A sub-buffer takes memory only on the GPUs that use it",
	.edits = { { "memory.cpp", "for \\(auto Device : hBuffer->Context->getDevices", SKIPPED,
		     false },
		   { "memory.hpp", "ur_mem_handle_t Parent = nullptr;",
		     "\\0 size_t urpack_origin = 0;", false },
		   { "memory.hpp", "SubBuffer.Parent = Parent;",
		     "\\0 SubBuffer.urpack_origin = SubBufferOffset;", false },
		   { "memory.cpp", "&DevPtr = Buffer.Ptrs\\[DeviceIdx\\];",
		     "\\0 if (!DevPtr && Buffer.Parent) DevPtr = std::get<BufferMem>("
		     "Buffer.Parent->Mem).getPtrWithOffset(hDevice, Buffer.urpack_origin);",
		     false } },
};

static const struct mend queue_release = {
	.name = "queue-release",
	.summary = "A queue leaks no events after a barrier, and no buffer keeps it alive",
	.edits = { { "queue.cpp", "if \\(!hQueue->backendHasOwnership\\(\\)\\)",
		     "urpack::free_handles(*hQueue); \\0", false },
		   { "memory.hpp", "~ur_mem_handle_t_\\(\\)[^{;]*\\{",
		     "\\0 urpack::release_last_writer(*this);", false } },
	.code = { SHARED("queue_release") },
};

static const struct mend null_accessor = {
	.name = "null-accessor",
	.summary = "A kernel that ran with a buffer can be launched with an empty accessor",
	.edits = { { "kernel.hpp", "void addArg\\([^{]*\\{",
		     "\\0 urpack::null_if_empty(Index, Size, Arg, MemObjArgs);", false } },
	.code = { SHARED("null_accessor") },
};

/* The first group is the check of oneAPI 2026.2, which refuses a smaller size too. */
static const struct mend argument_size = {
	.name = "argument-size",
	.summary = "A kernel argument that is set again is refused if it is larger, where it "
		   "overran the heap, and only then",
	.edits = { { "kernel.hpp",
		     "(if \\(Size != ParamSizes[^}]*}[[:space:]]*)?"
		     "(std::memcpy\\(ArgPointers\\[Index\\])",
		     "if (Size > ParamSizes[Index]) "
		     "throw UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE; if (false) { \\1 } \\2",
		     false } },
	.cured = "if \\(Size > ParamSizes",
};

/* The map of all earlier nodes was copied for each new one. */
static const struct mend graph_finalize = {
	.name = "graph-finalize",
	.summary =
		"Finalising a graph takes time in proportion to its kernels, not to their square",
	.edits = { { "command_buffer.cpp", "auto (SyncPoints =)", "const auto &\\1", false } },
	.cured = "auto *& *SyncPoints",
};

static const struct mend barrier = {
	.name = "barrier",
	.summary = "A barrier waits for the streams that were used since the last one, not for all",
	.edits = { { "enqueue.cpp", "([A-Za-z]+)->syncStreams\\(", "\\1->urpack_used.visit(\\1, ",
		     false },
		   { "queue.hpp", "struct ur_queue_handle_t_ [^;{]*\\{",
		     "\\0 urpack::used_streams urpack_used;", false },
		   { "queue.cpp",
		     "::[a-z]+StreamWaitForBarrierIfNeeded\\([^,]*[ \n]([A-Za-z]+),[^{]*\\{",
		     "\\0 if (ComputeStreams.size() > 1) "
		     "static_cast<ur_queue_handle_t_ *>(this)->urpack_used.note(\\1);",
		     true },
		   { "queue.cpp", "(ur_native_handle_t>\\()(([A-Za-z]+)->get[A-Za-z]+Stream\\(\\))",
		     "\\1\\3->urpack_used.lend(\\2, \\3->getThreadLocalStream())", false } },
	.code = { SHARED("used_streams") },
};

static const struct mend group_shape = {
	.name = "group-shape",
	.summary = "A launch with no work-group size gets groups that suit its range, also where "
		   "its sides are odd",
	.edits = { { "enqueue.cpp", "(roundToHighestFactorOfGlobalSizeIn3d)\\(([A-Za-z]+,)",
		     "urpack::group_shape::choose(\\1, \\2", false } },
	.code = { SHARED("group_shape") },
};

static const struct mend submit_time = {
	.name = "submit-time",
	.summary = "A profiled command records one event fewer where the device's time is known",
	.edits = { { "event.cpp", "UR_CHECK_ERROR\\([ \n]*[a-z]+EventRecord\\(EvQueued,",
		     "if (!urpack::note_submit_time(Queue->getDevice(), urpack_submitted)) \\0",
		     false },
		   { "event.cpp", "return [^;]*getElapsedTime\\(EvQueued\\)",
		     "if (urpack_submitted) return urpack_submitted; \\0", false },
		   { "event.hpp", "[A-Za-z_]+ EvQueued(\\{nullptr})?;",
		     "\\0 uint64_t urpack_submitted = 0;", false } },
	.code = { SHARED("submit_time") },
};

/* ---- Likewise, but in each driver's own names ---- */

#define NOISE "\"(Images are not fully|Unsupported ParamName|ParamName=)"
#define QUIET_QUERIES(log_variable)                                                                \
	{                                                                                          \
		.name = "quiet-queries", .summary = "Asking a GPU for its aspects prints nothing", \
		.edits = { { "device.cpp", "(UR_LOG|logger::always)\\([^;\"]*" NOISE,              \
			     "if (std::getenv(\"" log_variable "\")) \\0", true } },               \
		.feature = NOISE,                                                                  \
	}

#define PROGRAM_BINARY(call)                                                                       \
	{                                                                                          \
		.name = "program-binary",                                                          \
		.summary = "A program keeps a copy of its binary, where it read the caller's "     \
			   "memory later",                                                         \
		.functions = SHARED("program_binary"), .calls = { call }, .file = "program.hpp",   \
		.cured = "(vector<[a-z0-9_]+>|string) Binary;",                                    \
	}

#define HOST_IMPORT(backend, ...)                                                                  \
	{                                                                                          \
		.name = "host-import",                                                             \
		.summary = "prepare_for_device_copy pins the memory, where it threw an error",     \
		.functions = OF(backend, "host_import"), .calls = { __VA_ARGS__ },                 \
	}

#define EVENT_TIMES(prefix)                                                                        \
	{                                                                                          \
		.name = "event-times",                                                             \
		.summary = "Profiling stays exact in a process of any age, and reading the "       \
			   "device's clock neither leaks an event nor waits at every launch",      \
		.functions = SHARED("event_times"),                                                \
		.calls = { prefix "EventElapsedTime", prefix "EventDestroy" },                     \
	}

#define FILL(prefix)                                                                               \
	{                                                                                          \
		.name = "fill",                                                                    \
		.summary = "A fill with any pattern writes the memory once, at any address and "   \
			   "in a graph too",                                                       \
		.functions = SHARED("fill"),                                                       \
		.calls = { prefix "MemsetD8Async", prefix "GraphAddMemsetNode" },                  \
	}

#define FILL_2D(prefix)                                                                            \
	{                                                                                          \
		.name = "fill-2d",                                                                 \
		.summary = "The driver does memset2d and fill2d, where libsycl ran a slow kernel", \
		.functions = SHARED("fill_2d"), .calls = { prefix "MemsetD8Async" },               \
	}

#define LAZY_START_SUMMARY                                                                         \
	"A GPU starts when a program uses it, so listing takes none of its memory, and one that "  \
	"is busy leaves the others working"

/* ---- CUDA ---- */

#define MAKING_POOLS                                                                               \
	"UR_CHECK_ERROR\\((umf::CreateProviderPool|Create[A-Za-z]*MemoryProviders?Pools?)\\("

static const struct mend cuda_lazy_start = {
	.name = "lazy-start",
	.summary = LAZY_START_SUMMARY,
	.functions = OF("cuda", "lazy_start"),
	.calls = { "cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease" },
	.edits = { { "platform.cpp", "UR_CHECK_ERROR\\(cuEvent(Create\\(&|Record\\()EvBase",
		     SKIPPED, true },
		   { "platform.cpp", MAKING_POOLS, SKIPPED, true },
		   { "context.hpp", MAKING_POOLS, SKIPPED, false },
		   { "device.hpp",
		     "(getNativeContext\\(\\) const) noexcept([[:space:]]*\\{[[:space:]]*)return "
		     "CuContext;",
		     "\\1\\2return urpack::lazy_start::context_for_source(CuDevice);", false },
		   { "device.hpp", "MemoryPoolShared = nullptr;",
		     "\\0 urpack::lazy_start::fill_at_start(CuDevice, &EvBase, "
		     "{&MemoryProviderDevice, &MemoryPoolDevice}, "
		     "{&MemoryProviderShared, &MemoryPoolShared});",
		     false },
		   { "context.cpp",
		     "(UR_APIEXPORT )?ur_result_t( UR_APICALL)?[[:space:]]+urContextCreate\\(",
		     "urpack::lazy_start::pool_members urpack::lazy_start::host_memory_of("
		     "ur_context_handle_t context) { "
		     "return {&context->MemoryProviderHost, &context->MemoryPoolHost}; } \\0",
		     false } },
	.code = { OF("cuda", "lazy_start_edits") },
};

static const struct mend nvml = {
	.name = "nvml",
	.summary = "A GPU works without NVML, and its fan speed, power limits and throttle reasons "
		   "are its own",
	.functions = OF("cuda", "nvml"),
	.api = "UR_DEVICE_INFO_FAN_SPEED",
};

static const struct mend local_memory = {
	.name = "local-memory",
	.summary =
		"A kernel launches when its static and dynamic local memory together pass 48 KiB",
	.functions = OF("cuda", "local_memory"),
	.calls = { "cuLaunchKernel", "cuLaunchKernelEx", "cuGraphAddKernelNode",
		   "cuGraphExecKernelNodeSetParams", "cuOccupancyMaxPotentialBlockSize" },
};

static const struct mend launch_capabilities = {
	.name = "launch-capabilities",
	.summary = "A device reports its launch capabilities, such as clusters, where it reported "
		   "none",
	.functions = OF("cuda", "launch_capabilities"),
	.api = "UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES",
};

static const struct mend context_copy = {
	.name = "context-copy",
	.summary = "A context's copy works on every GPU, and has ended when the call returns",
	.functions = OF("cuda", "context_copy"),
	.api = "urUSMContextMemcpyExp",
};

static const struct mend cuda_host_import =
	HOST_IMPORT("cuda", "cuMemcpyAsync", "cuMemcpyHtoD", "cuMemcpyHtoDAsync",
		    "cuMemcpyDtoHAsync", "cuMemcpy2DAsync", "cuMemcpy3DAsync");
static const struct mend cuda_program_binary = PROGRAM_BINARY("cuLinkComplete");
static const struct mend cuda_quiet_queries = QUIET_QUERIES("UR_LOG_CUDA");
static const struct mend cuda_event_times = EVENT_TIMES("cu");
static const struct mend cuda_fill = FILL("cu");
static const struct mend cuda_fill_2d = FILL_2D("cu");

static const struct mend group_size = {
	.name = "group-size",
	.summary = "A launch with no work-group size asks the driver for one once a kernel, not "
		   "every time",
	.edits = { { "enqueue.cpp", "cuOccupancyMaxPotentialBlockSize\\(([^;]*[ ,]Kernel->get\\()",
		     "urpack::best_group_size(Kernel->urpack_group_size, \\1", false },
		   { "kernel.hpp", "int RegsPerThread",
		     "std::atomic<int> urpack_group_size{0}; \\0", false } },
	.code = { OF("cuda", "group_size") },
};

const struct mend *const cuda_mends[] = {
	&native_command,
	&buffer_map,
	&buffer_migration,
	&sub_buffer,
	&null_accessor,
	&argument_size,
	&graph_finalize,
	&queue_release,
	&cuda_quiet_queries,
	&cuda_program_binary,
	&cuda_host_import,
	&cuda_lazy_start,
	&nvml,
	&local_memory,
	&launch_capabilities,
	&context_copy,
	&group_size,
	&cuda_event_times,
	&submit_time,
	&cuda_fill,
	&cuda_fill_2d,
	&barrier,
	&group_shape,
	NULL,
};

/* ---- HIP ---- */

static const struct mend hip_lazy_start = {
	.name = "lazy-start",
	.summary = LAZY_START_SUMMARY,
	.functions = OF("hip", "lazy_start"),
	.calls = { "hipSetDevice" },
	.edits = { { "platform.cpp", "hipEventRecord\\(EvBase, 0\\)",
		     "urpack::lazy_start::record_at_start(EvBase)", false } },
	.code = { OF("hip", "lazy_start_edits") },
};

static const struct mend free_memory = {
	.name = "free-memory",
	.summary = "A GPU reports its own free memory, where it reported the current one's",
	.functions = OF("hip", "free_memory"),
};

static const struct mend hip_host_import = HOST_IMPORT("hip", "hipMemcpyAsync", "hipMemcpyHtoD",
						       "hipMemcpyHtoDAsync", "hipMemcpyDtoHAsync");
static const struct mend hip_program_binary = PROGRAM_BINARY(NULL);
static const struct mend hip_quiet_queries = QUIET_QUERIES("UR_LOG_HIP");
static const struct mend hip_event_times = EVENT_TIMES("hip");
static const struct mend hip_fill = FILL("hip");
static const struct mend hip_fill_2d = FILL_2D("hip");

const struct mend *const hip_mends[] = {
	&native_command,    &buffer_map,
	&buffer_migration,  &sub_buffer,
	&null_accessor,	    &argument_size,
	&graph_finalize,    &queue_release,
	&hip_quiet_queries, &hip_program_binary,
	&hip_host_import,   &hip_lazy_start,
	&free_memory,	    &hip_event_times,
	&submit_time,	    &hip_fill,
	&hip_fill_2d,	    &barrier,
	&group_shape,	    NULL,
};
