// The driver's exit handler runs before the destructors of objects that were made before it
// started. It frees everything, and later calls fail. The source ignores that in its own calls, but
// not in those that go through UMF, and its log may have been destroyed by then.
#pragma once

#include "adapter/shared/mend.hpp"

namespace urpack::quiet_exit
{

inline bool driver_has_shut_down()
{
	CUcontext context;

	return cuCtxGetCurrent(&context) == CUDA_ERROR_DEINITIALIZED;
}

inline void install()
{
	constexpr auto unless_freed = [](auto original, auto... arguments) {
		return driver_has_shut_down() ? UR_RESULT_SUCCESS : original(arguments...);
	};

	WRAP(USM.pfnFree, unless_freed);
	WRAP(USMExp.pfnReleaseExp, unless_freed);
	WRAP(Mem.pfnRelease, unless_freed);
	// The source makes nothing of a fill then, and neither must the fill mend.
	WRAP(Enqueue.pfnUSMFill, [](auto original, auto queue, void *to, size_t period,
				    const void *pattern, size_t size, auto... events) {
		return driver_has_shut_down()
			       ? mended.Enqueue.pfnEventsWait(queue, events...)
			       : original(queue, to, period, pattern, size, events...);
	});
	WRAP(Enqueue.pfnMemBufferFill,
	     [](auto original, auto queue, auto buffer, const void *pattern, size_t period,
		size_t offset, size_t size, auto... events) {
		     if (driver_has_shut_down())
			     return mended.Enqueue.pfnEventsWait(queue, events...);
		     return original(queue, buffer, pattern, period, offset, size, events...);
	     });
}

} // namespace urpack::quiet_exit
