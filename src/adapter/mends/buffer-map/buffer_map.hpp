// Where mapping or unmapping a buffer has nothing to copy, the source ignores the dependencies, and
// a blocking map returns at once.
#pragma once

#include "adapter/shared/mend.hpp"

namespace urpack::buffer_map
{

inline void wait_for(ur_queue_handle_t queue, uint32_t count, const ur_event_handle_t *dependencies)
{
	if (count)
		check(mended.Enqueue.pfnEventsWaitWithBarrier(queue, count, dependencies, nullptr));
}

inline void install()
{
	WRAP(Enqueue.pfnMemBufferMap, [](auto original, auto queue, auto buffer, bool blocking,
					 ur_map_flags_t flags, size_t offset, size_t size,
					 uint32_t count, auto *dependencies,
					 ur_event_handle_t *event, void **mapped) {
		ur_event_handle_t own = nullptr;
		ur_event_handle_t *done = event || !blocking ? event : &own;

		if (!(flags & (UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE)))
			wait_for(queue, count, dependencies);
		check(original(queue, buffer, blocking, flags, offset, size, count, dependencies,
			       done, mapped));

		ur_result_t result = blocking ? mended.Event.pfnWait(1, done) : UR_RESULT_SUCCESS;

		if (own)
			mended.Event.pfnRelease(own);
		return result;
	});
	WRAP(Enqueue.pfnMemUnmap, [](auto original, auto queue, auto buffer, void *mapped,
				     uint32_t count, auto *dependencies, auto *event) {
		wait_for(queue, count, dependencies);
		return original(queue, buffer, mapped, count, dependencies, event);
	});
}

} // namespace urpack::buffer_map
