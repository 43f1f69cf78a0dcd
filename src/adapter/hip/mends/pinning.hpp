// HIP's part of ../mend_host_import.hpp.
#include "context.hpp"

namespace urpack
{

constexpr hipError_t success = hipSuccess, invalid_value = hipErrorInvalidValue;

// Portable memory counts as pinned for every device, so any one of them can pin it.
inline bool pin(ur_context_handle_t context, void *memory, size_t size)
{
	ScopedDevice active(context->getDevices()[0]);

	return hipHostRegister(memory, size, hipHostRegisterPortable) == success;
}

inline void unpin(ur_context_handle_t context, void *memory)
{
	ScopedDevice active(context->getDevices()[0]);

	(void)hipHostUnregister(memory);
}

} // namespace urpack
