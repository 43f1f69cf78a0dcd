#include <cuda.h>

namespace urpack
{

// The driver's limit for dynamic local memory starts at 48 KiB less the kernel's static part.
inline bool exceeds_local_limit(CUfunction kernel, size_t dynamic_size)
{
	int limit = 0;

	if (!dynamic_size)
		return false;
	cuFuncGetAttribute(&limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel);
	return dynamic_size > size_t(limit);
}

} // namespace urpack
