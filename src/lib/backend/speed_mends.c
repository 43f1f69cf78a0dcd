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

static const struct mend cuda_event_times = EVENT_TIMES("cu");
static const struct mend hip_event_times = EVENT_TIMES("hip");

static const struct mend *const of_cuda[] = { &cuda_event_times, NULL };
static const struct mend *const of_hip[] = { &hip_event_times, NULL };

const struct mend *const *speed_mends(const char *backend)
{
	if (text_equal(backend, "cuda"))
		return of_cuda;
	return text_equal(backend, "hip") ? of_hip : NULL;
}
