// What 'urpack doctor --run' compiles. It prints a line for each GPU of the sycl::backend that
// the macro BACKEND names: "right: NAME", or "wrong: NAME: why".
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <vector>

static constexpr unsigned count = 1 << 16;

static std::string fault_of(const sycl::device &gpu)
try {
	sycl::queue queue(gpu, sycl::property::queue::in_order());
	unsigned *on_gpu = sycl::malloc_device<unsigned>(count, queue);
	std::vector<unsigned> numbers(count);

	if (!on_gpu)
		return "no memory is free";
	for (unsigned i = 0; i < count; i++)
		numbers[i] = 3 * i + 1;
	queue.copy(numbers.data(), on_gpu, count);
	queue.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> item) {
		unsigned i = item.get_global_id(0);

		on_gpu[i] = on_gpu[i] * 7 + i;
	});
	queue.copy(on_gpu, numbers.data(), count);
	queue.wait_and_throw();
	sycl::free(on_gpu, queue);
	for (unsigned i = 0; i < count; i++)
		if (numbers[i] != 22 * i + 7)
			return "element " + std::to_string(i) + " of the result is wrong";
	return "";
} catch (const std::exception &error) {
	return error.what();
}

int main()
{
	for (const sycl::device &gpu : sycl::device::get_devices(sycl::info::device_type::gpu)) {
		if (gpu.get_backend() != sycl::backend::BACKEND)
			continue;

		std::string name = gpu.get_info<sycl::info::device::name>(), fault = fault_of(gpu);

		if (fault.empty())
			std::printf("right: %s\n", name.c_str());
		else
			std::printf("wrong: %s: %s\n", name.c_str(), fault.c_str());
		std::fflush(stdout);
	}
}
