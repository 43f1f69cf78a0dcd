// The kernels of codegen.cpp in CUDA. Prints each one's name, microseconds and mean result.
#include "codegen.hpp"

__device__ const float *as_global(const float *pointer)
{
	return pointer;
}

template <class Work> __global__ void kernel(float *to, const float *from)
{
	Work()(to, from, blockIdx.x * blockDim.x + threadIdx.x);
}

int main()
{
	std::vector<float> numbers = input();
	size_t size = items * sizeof(float);
	float *to, *from;

	cudaMalloc(&to, size);
	cudaMalloc(&from, size);
	cudaMemcpy(from, numbers.data(), size, cudaMemcpyDefault);
	each_kernel([&](const char *name, auto work) {
		auto start = kernel<decltype(work)>;
		auto launch = [&] { start<<<items / group_size, group_size>>>(to, from); };
		double time = time_of(10, launch, cudaDeviceSynchronize).median;

		cudaMemcpy(numbers.data(), to, size, cudaMemcpyDefault);
		std::printf("%s\t%.2f\t%.9g\n", name, time, mean_of(numbers));
	});
	return cudaGetLastError() != cudaSuccess;
}
