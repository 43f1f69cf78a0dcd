// What the edit of lazy-start calls in hip.hpp.
#pragma once

#include <hip/hip_runtime.h>

namespace urpack::lazy_start
{

// The event is of the thread's current GPU.
hipError_t record_at_start(hipEvent_t base_event);

} // namespace urpack::lazy_start
