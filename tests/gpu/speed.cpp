// The adapter's speed in SYCL, in microseconds. speed.cu does the same work in CUDA.
//   speed FILE    prints each least and median time, and their ratios to speed.cu's in FILE
//   speed ranges  prints the times of kernels over many ranges, to compare two adapters by
#include <fstream>
#include <map>
#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

#include "speed.hpp"

using sycl::property::queue::in_order;

static std::map<std::string, timing> in_cuda;

static void show(const std::string &name, timing took)
{
	auto cuda = in_cuda.find(name);

	std::printf("%s\t%.2f\t%.2f", name.c_str(), took.least, took.median);
	if (cuda != in_cuda.end())
		std::printf("\t%.2f\t%.2f", took.least / cuda->second.least,
			    took.median / cuda->second.median);
	std::puts("");
	std::fflush(stdout);
}

static sycl::event launch(sycl::queue &queue)
{
	return queue.parallel_for(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1>) {});
}

template <class Element> static void time_fills(sycl::queue &queue, char *memory)
{
	auto name = " of " + std::to_string(sizeof(Element)) + " bytes";
	auto wait = [&] { queue.wait(); };
	auto value = uneven<Element>();
	auto fill = [&](size_t size) { queue.fill(memory, value, size / sizeof(value)); };
	auto fill_2d = [&] {
		queue.ext_oneapi_fill2d(memory, pitch / sizeof(value), value, width / sizeof(value),
					height);
	};

	show("small fill" + name, time_of(
					  200, [&] { fill(4096); }, wait));
	show("fill" + name, time_of(
				    3, [&] { fill(large); }, wait));
	show("fill2d" + name, time_of(3, fill_2d, wait));
}

// Last, because libsycl runs its own 2D fills in a program that has made a graph.
static void time_graph_fill(sycl::queue &queue, char *memory)
{
	sycl::ext::oneapi::experimental::command_graph graph(queue.get_context(),
							     queue.get_device());

	graph.begin_recording(queue);
	queue.fill(memory, uneven<double>(), large / sizeof(double));
	graph.end_recording();

	auto ready = graph.finalize();

	show("fill of 8 bytes in a graph",
	     time_of(
		     2, [&] { queue.ext_oneapi_graph(ready); }, [&] { queue.wait(); }));
}

static void time_buffer_fill(sycl::queue &queue)
{
	sycl::buffer<double> buffer(large / sizeof(double));
	auto fill = [&] {
		queue.submit([&](sycl::handler &handler) {
			handler.fill(
				sycl::accessor(buffer, handler, sycl::write_only, sycl::no_init),
				uneven<double>());
		});
	};

	show("fill of 8 bytes in a buffer", time_of(3, fill, [&] { queue.wait(); }));
}

static void time_launches(sycl::queue &queue, char *memory)
{
	sycl::context context = queue.get_context();
	sycl::device device = queue.get_device();
	sycl::queue unordered(context, device);
	sycl::queue timed(context, device,
			  { in_order(), sycl::property::queue::enable_profiling() });
	auto with_barrier = [&] { launch(unordered), unordered.ext_oneapi_submit_barrier(); };
	auto spin = [&] {
		unordered.single_task(
			[=] { *reinterpret_cast<float *>(memory) = chain(*memory, 50000); });
	};
	auto from_thread = [&] {
		sycl::queue own(context, device, in_order());

		for (int i = 0; i < 500; i++)
			launch(own);
		own.wait();
	};
	auto wait = [&] { unordered.wait(); };

	show("launch", time_of(
			       2000, [&] { launch(queue); }, [&] { queue.wait(); }));
	show("launch, profiled", time_of(
					 1000, [&] { launch(timed); }, [&] { timed.wait(); }));
	show("launch and barrier", time_of(500, with_barrier, wait));
	show("one slow kernel", time_of(1, spin, wait));
	show("each of 32 slow kernels side by side", time_of(32, spin, wait));
	show("8 threads of 500 launches", time_of(
						  1, [&] { in_threads(from_thread); }, [] {}));
}

template <int kind>
static timing time_range(sycl::queue &queue, float *to, const float *from, shape size)
{
	auto [x, y, z] = size;
	auto run = [&, x = x, y = y, z = z] {
		queue.parallel_for(sycl::range<3>(z, y, x), [=](sycl::item<3> at) {
			work<kind>(to, from, at[2], at[1], at[0], { x, y, z });
		});
	};
	auto run_1d = [&, x = x] {
		queue.parallel_for(sycl::range<1>(x), [=](sycl::item<1> at) {
			work<kind>(to, from, at[0], 0, 0, { x, 1, 1 });
		});
	};
	auto run_2d = [&, x = x, y = y] {
		queue.parallel_for(sycl::range<2>(y, x), [=](sycl::item<2> at) {
			work<kind>(to, from, at[1], at[0], 0, { x, y, 1 });
		});
	};
	auto wait = [&] { queue.wait(); };
	int repeats = x * y * z < 1 << 20 ? 30 : 3;

	return z > 1   ? time_of(repeats, run, wait)
	       : y > 1 ? time_of(repeats, run_2d, wait)
		       : time_of(repeats, run_1d, wait);
}

int main(int count, char **words)
{
	if (count != 2)
		return std::fputs("usage: speed FILE|ranges\n", stderr), 2;

	sycl::queue queue(sycl::gpu_selector_v, in_order());
	char *memory = sycl::malloc_device<char>(large, queue);
	float *to = reinterpret_cast<float *>(memory);
	float *from = sycl::malloc_device<float>(large / sizeof(float), queue);

	print_adapter();
	queue.memset(from, 0, large).wait();
	if (std::string(words[1]) == "ranges") {
		for (shape size : many_shapes()) {
			show(name_of(size) + " add", time_range<0>(queue, to, from, size));
			show(name_of(size) + " stencil", time_range<1>(queue, to, from, size));
			show(name_of(size) + " compute", time_range<2>(queue, to, from, size));
			show(name_of(size) + " across", time_range<3>(queue, to, from, size));
		}
		return 0;
	}

	std::ifstream file(words[1]);
	double least, median;

	for (std::string name;
	     std::getline(file >> std::ws, name, '\t') && file >> least >> median;)
		in_cuda.emplace(name, timing({ least, median }, 1));
	if (in_cuda.empty())
		return std::fprintf(stderr, "%s has no times\n", words[1]), 2;
	time_launches(queue, memory);
	time_fills<double>(queue, memory);
	time_fills<element<3>>(queue, memory);
	time_fills<element<16>>(queue, memory);
	time_fills<element<24>>(queue, memory);
	time_fills<element<100>>(queue, memory);
	time_buffer_fill(queue);
	show("memset2d",
	     time_of(
		     3, [&] { queue.ext_oneapi_memset2d(memory, pitch, 1, width, height); },
		     [&] { queue.wait(); }));
	for (size_t side : cube_sides)
		show(name_of({ side, side, side }),
		     time_range<0>(queue, to, from, { side, side, side }));
	time_graph_fill(queue, memory);
}
