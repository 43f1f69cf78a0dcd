// The speed of the code that icpx makes, against nvcc's. Compile both with fast math, or neither.
// `codegen FILE` prints each kernel's microseconds, those that codegen.cu wrote to FILE, and their
// ratio. It fails if a result differs from CUDA's, or if a power is wrong.
#include <fstream>
#include <sycl/sycl.hpp>

#include "codegen.hpp"

const float *as_global(const float *pointer)
{
	using namespace sycl::access;

	return sycl::address_space_cast<address_space::global_space, decorated::no>(pointer).get();
}

// nvcc's fast pow makes NaN of most of these.
static bool powers_are_right(sycl::queue &queue)
{
	const float cases[][3] = { { -2, 2, 4 },	{ -2, 3, -8 },	       { -2, -3, -0.125f },
				   { 0, 0, 1 },		{ 0, 2.5f, 0 },	       { -3, 0, 1 },
				   { -1, 8388609, -1 }, { -1, 33554436.f, 1 }, { 9, 0.5f, 3 } };
	float *shared = sycl::malloc_shared<float>(4, queue);
	bool right = true;

	for (auto [x, y, wanted] : cases) {
		shared[0] = x, shared[1] = y;
		queue.single_task([=] {
			shared[2] = std::pow(shared[0], shared[1]);
			shared[3] = sycl::pow(sycl::float3(shared[0]), sycl::float3(shared[1]))[2];
		});
		queue.wait();
		for (float found : { shared[2], shared[3] })
			right &= std::fabs(found - wanted) <= 1e-5f * std::fabs(wanted);
	}
	sycl::free(shared, queue);
	return report("powers", right);
}

int main(int count, char **words)
{
	std::ifstream file(count == 2 ? words[1] : "");

	if (!file)
		return std::fprintf(stderr, "usage: codegen FILE\n"), 2;

	sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
	sycl::nd_range<1> range(items, group_size);
	std::vector<float> numbers = input();
	float *to = sycl::malloc_device<float>(items, queue);
	float *from = sycl::malloc_device<float>(items, queue);
	bool right = powers_are_right(queue);

	queue.copy(numbers.data(), from, items).wait();
	each_kernel([&](const char *name, auto work) {
		auto kernel = [=](sycl::nd_item<1> item) { work(to, from, item.get_global_id(0)); };
		auto launch = [&] { queue.parallel_for(range, kernel); };
		double time = time_of(10, launch, [&] { queue.wait(); }).median;
		double cuda_time = 0, cuda_mean = 0;
		std::string cuda_name;

		std::getline(file >> std::ws, cuda_name, '\t') >> cuda_time >> cuda_mean;
		queue.copy(to, numbers.data(), items).wait();
		std::printf("%s\t%.2f\t%.2f\t%.2f\n", name, time, cuda_time, time / cuda_time);
		if (cuda_name != name || !(std::fabs(mean_of(numbers) / cuda_mean - 1) < 1e-4))
			right = report(name, false);
	});
	return !right;
}
