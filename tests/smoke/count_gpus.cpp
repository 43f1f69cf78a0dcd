// Prints how many NVIDIA GPUs SYCL shows. It has no kernel, so g++ compiles it.
#include <cstdio>
#include <sycl/sycl.hpp>

int main()
{
	int gpus = 0;

	for (const sycl::device &device : sycl::device::get_devices())
		gpus += device.get_backend() == sycl::backend::ext_oneapi_cuda;
	std::printf("%d\n", gpus);
}
