// The source prints errors while it answers the queries that libsycl makes of every healthy GPU.
#pragma once

#include <cstdlib>

namespace urpack
{

inline bool log_is_wanted()
{
#ifdef __HIP_PLATFORM_AMD__
	return std::getenv("UR_LOG_HIP");
#else
	return std::getenv("UR_LOG_CUDA");
#endif
}

} // namespace urpack
