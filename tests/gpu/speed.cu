// The work of speed.cpp, as a CUDA programmer writes it. Prints names, and the least and
// the median time in microseconds.
#include "speed.hpp"

static cudaStream_t stream;

static void show(const std::string &name, timing took)
{
	print_timing(name.c_str(), took);
}

static void wait()
{
	cudaDeviceSynchronize();
}

__global__ void nothing()
{
}

__global__ void spin(char *memory)
{
	*reinterpret_cast<float *>(memory) = chain(*memory, 50000);
}

template <class Element> __global__ void set(Element *to, Element value, size_t count, size_t pitch)
{
	for (size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x; i < count;
	     i += gridDim.x * size_t(blockDim.x))
		to[blockIdx.y * pitch + i] = value;
}

__global__ void add(float *to, const float *from, shape size)
{
	size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

	if (x < size.x && y < size.y)
		work<0>(to, from, x, y, blockIdx.z, size);
}

template <class Element> static timing time_fill(char *memory, dim3 grid, size_t size, int repeats)
{
	auto fill = [&] {
		set<<<grid, 256, 0, stream>>>(reinterpret_cast<Element *>(memory),
					      uneven<Element>(), size / sizeof(Element),
					      pitch / sizeof(Element));
	};

	return time_of(repeats, fill, wait);
}

template <class Element> static void time_fills(char *memory)
{
	auto name = " of " + std::to_string(sizeof(Element)) + " bytes";

	show("small fill" + name, time_fill<Element>(memory, 4, 4096, 200));
	show("fill" + name, time_fill<Element>(memory, 8192, large, 3));
	show("fill2d" + name, time_fill<Element>(memory, dim3(1, height), width, 3));
}

static timing time_threads()
{
	auto from_thread = [] {
		cudaStream_t own;

		cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
		for (int i = 0; i < 500; i++)
			nothing<<<1, 32, 0, own>>>();
		cudaStreamSynchronize(own);
		cudaStreamDestroy(own);
	};

	return time_of(
		1, [&] { in_threads(from_thread); }, [] {});
}

static void time_launches(char *memory)
{
	cudaStream_t streams[32] = {};
	cudaEvent_t start, end;
	int turn = 0;
	auto launch = [] { nothing<<<1, 32, 0, stream>>>(); };
	auto timed = [&] {
		cudaEventRecord(start, stream), launch(), cudaEventRecord(end, stream);
	};
	auto slow = [&] { spin<<<1, 1, 0, streams[turn++ % 32]>>>(memory); };

	cudaEventCreate(&start), cudaEventCreate(&end);
	for (cudaStream_t &each : streams)
		cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking);
	show("launch", time_of(2000, launch, wait));
	show("launch, profiled", time_of(1000, timed, wait));
	// One stream keeps its kernels in order by itself.
	show("launch and barrier", time_of(2000, launch, wait));
	show("one slow kernel", time_of(1, slow, wait));
	show("each of 32 slow kernels side by side", time_of(32, slow, wait));
	show("8 threads of 500 launches", time_threads());
}

int main()
{
	char *memory;
	float *from;

	cudaMalloc(&memory, large), cudaMalloc(&from, large), cudaMemset(from, 0, large);
	cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
	time_launches(memory);
	time_fills<double>(memory);
	time_fills<element<3>>(memory);
	time_fills<element<16>>(memory);
	time_fills<element<24>>(memory);
	time_fills<element<100>>(memory);
	for (const char *place : { "a buffer", "a graph" })
		show(std::string("fill of 8 bytes in ") + place,
		     time_fill<double>(memory, 8192, large, 3));
	show("memset2d",
	     time_of(
		     3, [&] { cudaMemset2DAsync(memory, pitch, 1, width, height, stream); }, wait));
	for (size_t side : cube_sides) {
		dim3 grid((side + 31) / 32, (side + 7) / 8, side);
		shape size = { side, side, side };
		auto run = [&] {
			add<<<grid, dim3(32, 8), 0, stream>>>((float *)memory, from, size);
		};

		show(name_of(size), time_of(3, run, wait));
	}
	return cudaGetLastError();
}
