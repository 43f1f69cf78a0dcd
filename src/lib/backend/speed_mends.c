/* The mends that make the CUDA and HIP adapters faster, and keep their clocks exact. */
#include "lib/backend/mend.h"

#include <stddef.h>

#include "lib/base/text.h"

#define EVENT_TIMES(prefix)                                                                        \
	{                                                                                          \
		.name = "event-times",                                                             \
		.summary = "Profiling stays exact in a process of any age, and reading the "       \
			   "device's clock neither leaks an event nor waits at every launch",      \
		.functions = "src/adapter/mends/event_times.hpp",                                  \
		.calls = { prefix "EventElapsedTime", prefix "EventDestroy" },                     \
	}

#define FILL(prefix)                                                                               \
	{                                                                                          \
		.name = "fill",                                                                    \
		.summary = "A fill with any pattern writes the memory once, at any address and "   \
			   "in a graph too",                                                       \
		.functions = "src/adapter/mends/fill.hpp",                                         \
		.calls = { prefix "MemsetD8Async", prefix "GraphAddMemsetNode" },                  \
	}

#define FILL_2D(prefix)                                                                            \
	{                                                                                          \
		.name = "fill-2d",                                                                 \
		.summary = "The driver does memset2d and fill2d, where libsycl ran a slow kernel", \
		.functions = "src/adapter/mends/fill_2d.hpp", .calls = { prefix "MemsetD8Async" }, \
	}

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
	.code = { "src/adapter/mends/used_streams.hpp" },
};

static const struct mend group_shape = {
	.name = "group-shape",
	.summary = "A launch with no work-group size gets groups that suit its range, also where "
		   "its sides are odd",
	.edits = { { "enqueue.cpp", "(roundToHighestFactorOfGlobalSizeIn3d)\\(([A-Za-z]+,)",
		     "urpack::group_shape::choose(\\1, \\2", false } },
	.code = { "src/adapter/mends/group_shape.hpp" },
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
	.code = { "src/adapter/mends/submit_time.hpp" },
};

static const struct mend cuda_event_times = EVENT_TIMES("cu"), hip_event_times = EVENT_TIMES("hip");
static const struct mend cuda_fill = FILL("cu"), hip_fill = FILL("hip");
static const struct mend cuda_fill_2d = FILL_2D("cu"), hip_fill_2d = FILL_2D("hip");

static const struct mend *const of_cuda[] = {
	&cuda_event_times, &submit_time, &cuda_fill, &cuda_fill_2d, &barrier, &group_shape, NULL,
};
static const struct mend *const of_hip[] = {
	&hip_event_times, &submit_time, &hip_fill, &hip_fill_2d, &barrier, &group_shape, NULL,
};

const struct mend *const *speed_mends(const char *backend)
{
	if (text_equal(backend, "cuda"))
		return of_cuda;
	return text_equal(backend, "hip") ? of_hip : NULL;
}
