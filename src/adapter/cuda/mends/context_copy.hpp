#include <cuda.h>

namespace urpack
{

// The driver only waits for a copy that ends in host memory. The others go to the default stream.
inline CUresult copy_and_wait(CUdeviceptr to, CUdeviceptr from, size_t size)
{
	CUresult result = cuMemcpy(to, from, size);

	return result == CUDA_SUCCESS ? cuStreamSynchronize(nullptr) : result;
}

} // namespace urpack
