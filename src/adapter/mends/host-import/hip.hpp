// Pins the host memory that a program will copy often.
#pragma once

#include "adapter/shared/pinned_ranges.hpp"

namespace urpack::host_import
{

// Portable memory counts as pinned for every GPU, so the thread's current one can pin it.
inline bool pin(ur_context_handle_t, void *memory, size_t size)
{
	return hipHostRegister(memory, size, hipHostRegisterPortable) == hipSuccess;
}

inline void unpin(ur_context_handle_t, void *memory)
{
	(void)hipHostUnregister(memory);
}

inline void install()
{
	pinned_ranges::install<pin, unpin>();
	WRAP_CALL(hipMemcpyAsync, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyHtoD, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyHtoDAsync, pinned_ranges::copy);
	WRAP_CALL(hipMemcpyDtoHAsync, pinned_ranges::copy);
}

} // namespace urpack::host_import
