// Mends as SYCL kernels meet them, and the speed of copies. The other mends_*.cpp have a check for
// every mend.
//   mends         a line for each of six mends, then the copies
//   mends time    only finalises graphs, which upstream's own build can do with Intel's loader
#include <sycl/sycl.hpp>
#include <vector>

#include "fills_2d.hpp"
#include "support.hpp"

namespace experimental = sycl::ext::oneapi::experimental;

// Milliseconds to finalise a chain of kernels. With `total`, it is also run, and adds to that.
static double finalise(sycl::queue &queue, int kernels, int *total)
{
	experimental::command_graph graph(queue.get_context(), queue.get_device());

	graph.begin_recording(queue);
	for (int i = 0; i < kernels; i++)
		queue.single_task([=] { ++*total; });
	graph.end_recording();

	std::optional<decltype(graph.finalize())> ready;
	double time = microseconds([&] { ready = graph.finalize(); }) / 1000;

	if (total)
		queue.ext_oneapi_graph(*ready).wait();
	std::printf("finalise-%d %.1f ms\n", kernels, time);
	return time;
}

static bool check_graph(sycl::queue &queue)
{
	int *total = sycl::malloc_shared<int>(1, queue);

	*total = 0;
	finalise(queue, 100, total);

	double few = finalise(queue, 2000, total), many = finalise(queue, 8000, total);

	// Four times the kernels take 4 times as long if linear, and 16 times if quadratic.
	return *total == 10100 && many < 8 * few;
}

static void print_copy_rates(sycl::queue &queue)
{
	constexpr size_t size = 256 << 20;
	std::vector<char> host(size);
	char *device = sycl::malloc_device<char>(size, queue);
	auto print_rate = [&](const char *name, char *from) {
		double time = time_steps(1, [&] { queue.memcpy(device, from, size).wait(); }).least;

		std::printf("copy-%s %.2f GB/s\n", name, size / time / 1000);
	};

	print_rate("pinned", sycl::malloc_host<char>(size, queue));
	print_rate("pageable", host.data());
	experimental::prepare_for_device_copy(host.data(), size, queue);
	print_rate("prepared", host.data());
	experimental::release_from_device_copy(host.data(), queue);
}

// One kernel, with a buffer and then with an accessor that has none.
static bool check_null_accessor(sycl::queue &queue)
{
	int *sizes = sycl::malloc_shared<int>(2, queue);
	sycl::buffer<int> buffer(7);

	for (int turn = 0; turn < 2; turn++)
		queue.submit([&](sycl::handler &handler) {
			auto data =
				turn ? sycl::accessor<int>() : sycl::accessor<int>(buffer, handler);

			handler.single_task([=] { sizes[turn] = data.size(); });
		});
	queue.wait();
	return sizes[0] == 7 && sizes[1] == 0;
}

static bool check_local_memory(sycl::queue &queue)
{
	constexpr int fixed = 20 * 256, threads = 256;
	int *sums = sycl::malloc_shared<int>(threads, queue);

	// In KiB: above 48 only together, below it, and above it alone.
	for (int dynamic : { 40 * 256, 8 * 256, 60 * 256, 40 * 256 }) {
		queue.submit([&](sycl::handler &handler) {
			sycl::local_accessor<int> second(dynamic, handler);

			handler.parallel_for(sycl::nd_range<1>(threads, threads), [=](auto item) {
				auto &first = *sycl::ext::oneapi::group_local_memory_for_overwrite<
					int[fixed]>(item.get_group());
				int me = item.get_local_id(0);

				first[fixed - 1 - me] = me;
				second[dynamic - 1 - me] = dynamic;
				sycl::group_barrier(item.get_group());
				sums[me] = first[fixed - threads + me] +
					   second[dynamic - threads + me];
			});
		});
		queue.wait();
		for (int i = 0; i < threads; i++)
			if (sums[i] != threads - 1 - i + dynamic)
				return false;
	}
	return true;
}

// Many values that are all needed in each round, so that they take over 64 registers.
static double crowded(const double *start, size_t item, int rounds)
{
	constexpr int count = 50;
	double values[count], product = 1;

#pragma unroll
	for (int i = 0; i < count; i++)
		values[i] = start[(item + i) % 2];
	while (rounds--)
#pragma unroll
		for (int i = 0; i < count; i++)
			values[i] *= values[(i + 1) % count] * values[(i + 23) % count];
#pragma unroll
	for (double value : values)
		product *= value;
	return product;
}

static bool check_heavy_reduction(sycl::queue &queue)
{
	constexpr size_t items = 1 << 20;
	double *ones = sycl::malloc_shared<double>(3, queue), *sum = ones + 2;

	ones[0] = ones[1] = 1;
	*sum = 0;
	queue.parallel_for(sycl::range(items), sycl::reduction(sum, sycl::plus<>()),
			   [=](sycl::id<1> item, auto &total) {
				   total += crowded(ones, item, int(3 * ones[0]));
			   })
		.wait_and_throw();
	return *sum == items;
}

class linked;

static bool check_program_link(sycl::queue &queue)
{
	int *result = sycl::malloc_shared<int>(1, queue);
	auto input =
		sycl::get_kernel_bundle<linked, sycl::bundle_state::input>(queue.get_context());
	auto bundle = sycl::link(sycl::compile(input));

	*result = 0;
	queue.submit([&](sycl::handler &handler) {
		     handler.use_kernel_bundle(bundle);
		     handler.single_task<linked>([=] { *result = 7; });
	     }).wait_and_throw();
	return *result == 7;
}

static bool check(const char *mend, bool (*one)(sycl::queue &), sycl::queue &queue)
{
	try {
		return report(mend, one(queue));
	} catch (const sycl::exception &error) {
		std::printf("  %s\n", error.what());
		return report(mend, false);
	}
}

int main(int arguments, char **)
{
	sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());

	print_adapter();
	if (arguments > 1) {
		for (int kernels : { 100, 5000, 10000, 20000 })
			finalise(queue, kernels, nullptr);
		return 0;
	}

	bool right = check("local-memory", check_local_memory, queue);

	// The fill kernel serves after the program's first kernel, and before its first graph.
	right &= check("fill-2d", fills_every_shape, queue);
	right &= check("graph-finalize", check_graph, queue);
	right &= check("null-accessor", check_null_accessor, queue);
	right &= check("heavy-reduction", check_heavy_reduction, queue);
	right &= check("program-link", check_program_link, queue);
	print_copy_rates(queue);
	return right ? 0 : 1;
}
