// The header of the driver that this adapter is built for, and its types under common names.
#pragma once

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>

namespace urpack::driver
{
using result = hipError_t;
using event = hipEvent_t;
using stream = hipStream_t;
using address = hipDeviceptr_t;
} // namespace urpack::driver
#else
#include <cuda.h>

namespace urpack::driver
{
using result = CUresult;
using event = CUevent;
using stream = CUstream;
using address = CUdeviceptr;
} // namespace urpack::driver
#endif

namespace urpack::driver
{
constexpr result success{};
}
