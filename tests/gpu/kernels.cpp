// Run by hand on an NVIDIA GPU; docs/internals/testing.md says how.
//   kernels         checks the answers of some kernels, and that memory hints reach the driver
//   kernels time    prints the best time of a launch and of copies, in microseconds
#include <cstdio>
#include <dlfcn.h>
#include <sycl/sycl.hpp>
#include <ur_api.h>
#include <vector>

#include "support.hpp"

constexpr size_t count = 1 << 20;

static bool check_kernels(sycl::queue &queue)
{
	long *values = sycl::malloc_device<long>(count, queue);
	long *sum = sycl::malloc_shared<long>(1, queue);
	std::vector<long> host(count);
	bool usm = true, buffer = true;

	*sum = 0;
	queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = 3 * i + 1; });
	queue.parallel_for(count, sycl::reduction(sum, sycl::plus<>()),
			   [=](sycl::id<1> i, auto &total) { total += values[i]; });
	queue.copy(values, host.data(), count).wait();
	for (size_t i = 0; i < count; i++)
		usm &= host[i] == long(3 * i + 1);
	{
		sycl::buffer<long> data(host.data(), count);

		queue.submit([&](sycl::handler &handler) {
			sycl::accessor each(data, handler);

			handler.parallel_for(count, [=](sycl::id<1> i) { each[i] *= 2; });
		});
	}
	for (size_t i = 0; i < count; i++)
		buffer &= host[i] == long(6 * i + 2);
	usm = report("USM", usm);
	return report("buffer", buffer) &
	       report("reduction", *sum == long(3 * count * (count - 1) / 2 + count)) & usm;
}

// Asks the driver itself. Its answers are a device's number, -1 for the host and -2 for nowhere.
static bool check_hints(sycl::queue &queue)
{
	enum {
		read_mostly = 1,
		preferred = 2,
		accessed_by = 3,
		last_prefetch = 4
	};
	constexpr size_t size = 4 << 20;
	auto *get = reinterpret_cast<int (*)(void *, size_t, int, void *, size_t)>(
		dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemRangeGetAttribute"));
	auto after = [&](int advice, int attribute) {
		void *memory = sycl::malloc_shared(size, queue);
		int answer = -9;

		(advice ? queue.mem_advise(memory, size, advice) : queue.prefetch(memory, size))
			.wait();
		get(&answer, sizeof(answer), attribute, memory, size);
		return answer;
	};
	bool right = report("prefetch", after(0, last_prefetch) == 0);

	right &= report("read mostly", after(UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, read_mostly) == 1);
	right &= report("prefer the device",
			after(UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, preferred) == 0);
	right &= report("prefer the host",
			after(UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST, preferred) == -1);
	right &= report("accessed by the host",
			after(UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST, accessed_by) == -1);
	return right;
}

static void print_times(sycl::queue &queue)
{
	constexpr size_t large = 64 << 20;
	char *device = sycl::malloc_device<char>(large, queue);
	char *host = sycl::malloc_host<char>(large, queue);

	auto launch = [&] { return queue.single_task([=] { device[0] = 1; }); };

	print_best("launch", 500, launch, [&] { queue.wait(); });
	print_best("launch-and-wait", 500, [&] { launch().wait(); });
	print_adapter();
	print_best("copy-4KiB", 500, [&] { queue.memcpy(device, host, 4096).wait(); });
	print_best("copy-64MiB", 3, [&] { queue.memcpy(device, host, large).wait(); });
}

int main(int arguments, char **)
{
	sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());

	if (arguments > 1) {
		print_times(queue);
		return 0;
	}
	std::puts(queue.get_device().get_info<sycl::info::device::name>().c_str());

	bool right = check_kernels(queue);

	return check_hints(queue) && right ? 0 : 1;
}
