// On a profiling queue the source records a third event for each command, on a stream of its own,
// only to know when it was submitted. Where event-times has just read the device's clock, as it has
// whenever libsycl 2026.2 submits, its estimate serves as well and takes no driver call.
#pragma once

#include <cstdint>

struct ur_device_handle_t_;

namespace urpack
{

// Set by event-times. It gives false, and leaves the time alone, where it has no fresh reading.
inline bool (*estimate_device_time)(ur_device_handle_t_ *device, uint64_t &time);

inline bool note_submit_time(ur_device_handle_t_ *device, uint64_t &time)
{
	return estimate_device_time && estimate_device_time(device, time) && time;
}

} // namespace urpack
