#pragma once

namespace urpack::last_error
{

// Whether a mend set this thread's latest error message, and not the source.
inline thread_local bool is_ours;

} // namespace urpack::last_error
