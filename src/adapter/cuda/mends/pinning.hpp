// CUDA's part of ../mend_host_import.hpp.
#include "context.hpp"

namespace urpack
{

constexpr CUresult success = CUDA_SUCCESS, invalid_value = CUDA_ERROR_INVALID_VALUE;

// Portable memory counts as pinned for every device, so any one of them can pin it.
inline bool pin(ur_context_handle_t context, void *memory, size_t size)
{
	ScopedContext active(context->getDevices()[0]);

	return cuMemHostRegister(memory, size, CU_MEMHOSTREGISTER_PORTABLE) == success;
}

inline void unpin(ur_context_handle_t context, void *memory)
{
	ScopedContext active(context->getDevices()[0]);

	cuMemHostUnregister(memory);
}

} // namespace urpack
