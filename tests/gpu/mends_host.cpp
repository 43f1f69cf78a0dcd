// Checks of the mends that a SYCL program sees without a kernel, so any C++ compiler builds this.
// The arguments are names of mends.
#define SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL 1
#include <dlfcn.h>
#include <numeric>
#include <sycl/ext/oneapi/experimental/backend/cuda.hpp>
#include <sycl/sycl.hpp>
#include <sys/mman.h>
#include <thread>

#include "checks.hpp"
#include "fills_2d.hpp"

namespace experimental = sycl::ext::oneapi::experimental;
namespace intel_info = sycl::ext::intel::info::device;

constexpr sycl::backend cuda = sycl::backend::ext_oneapi_cuda;
constexpr size_t size = 4096;

static std::vector<sycl::device> gpus()
{
	for (const sycl::platform &platform : sycl::platform::get_platforms())
		if (platform.get_backend() == cuda)
			return platform.get_devices();
	throw std::runtime_error("no CUDA device is listed");
}

// ---- native-command ----

template <class Work>
static sycl::event natively(sycl::queue &queue, std::vector<sycl::event> dependencies, Work work)
{
	return queue.submit([&](sycl::handler &handler) {
		handler.depends_on(dependencies);
		handler.ext_codeplay_enqueue_native_command([=](sycl::interop_handle handle) {
			work(handle.get_native_queue<cuda>());
		});
	});
}

// Two writers are slow, and only one of them can share a stream with the reader.
static bool reads_new_data(sycl::queue writers, sycl::queue reader)
{
	char *data = sycl::malloc_device<char>(2 * size, reader);
	char *seen = sycl::malloc_host<char>(2 * size, reader);
	std::vector<sycl::event> written;
	delay pauses[2];

	reader.memset(data, 0, 2 * size).wait();
	for (int i = 0; i < 2; i++)
		written.push_back(natively(writers, {}, [&, i](CUstream stream) {
			pauses[i].put_on(stream);
			cuMemsetD8Async(CUdeviceptr(data + i * size), 9, size, stream);
		}));

	sycl::event read = natively(reader, written, [&](CUstream stream) {
		cuMemcpyAsync(CUdeviceptr(seen), CUdeviceptr(data), 2 * size, stream);
	});

	read.wait();

	bool right = all_are(seen, 2 * size, 9);

	writers.wait();
	if (reader.has_property<sycl::property::queue::enable_profiling>())
		right &= read.get_profiling_info<sycl::info::event_profiling::command_start>() >=
			 written[1].get_profiling_info<sycl::info::event_profiling::command_end>();
	return right;
}

static bool check_native_command()
{
	sycl::device gpu = gpus().back();
	sycl::queue plain(gpu), ordered(gpu, sycl::property::queue::in_order());
	sycl::queue timed(gpu, sycl::property::queue::enable_profiling());
	bool right = report("  on one queue", reads_new_data(plain, plain));

	right &= report("  on another, in order", reads_new_data(plain, ordered));
	return report("  with profiling", reads_new_data(timed, timed)) && right;
}

// ---- lazy-start ----

// Each kind of memory, a buffer, and a wait for an event.
static bool works(const sycl::device &gpu)
{
	sycl::queue queue(gpu);
	char *host = sycl::malloc_host<char>(size, queue);
	char *shared = sycl::malloc_shared<char>(size, queue);
	char *device = sycl::malloc_device<char>(size, queue);
	std::vector<char> first(size, 3), last(size);
	sycl::buffer<char> buffer(static_cast<const char *>(first.data()), size);

	queue.submit([&](sycl::handler &handler) {
		     handler.copy(sycl::accessor(buffer, handler, sycl::read_only), host);
	     }).wait();
	queue.memcpy(device, host, size).wait();
	queue.memcpy(shared, device, size).wait();
	queue.memcpy(last.data(), shared, size).wait();
	for (char *memory : { host, shared, device })
		sycl::free(memory, queue);
	return last == first;
}

// Several threads come to the GPU at once.
static bool works_for_threads(const sycl::device &gpu, int number)
{
	std::vector<std::thread> threads;
	std::string outcomes[4];

	for (std::string &outcome : outcomes)
		threads.emplace_back([&] {
			try {
				outcome = works(gpu) ? "works" : "gives wrong results";
			} catch (const sycl::exception &error) {
				outcome = std::string("throws ") + error.what();
			}
		});
	for (std::thread &thread : threads)
		thread.join();
	if (std::count(std::begin(outcomes), std::end(outcomes), outcomes[0]) != 4)
		throw std::runtime_error("the threads disagree");
	std::printf("  GPU %d %s\n", number, outcomes[0].c_str());
	return outcomes[0] == "works";
}

// A GPU that cannot start is only printed. At least one must work.
static bool check_lazy_start()
{
	std::vector<sycl::device> all = gpus();
	sycl::context everything(all);
	std::vector<int> used;

	for (const sycl::device &gpu : all)
		gpu.get_info<sycl::info::device::aspects>();

	bool right = report("  listing starts none", started_gpus().empty());

	for (int number = int(all.size()); number--;) {
		if (works_for_threads(all[number], number))
			used.insert(used.begin(), number);
		right &= started_gpus() == used;
	}
	return right && !used.empty();
}

// ---- Queries ----

template <class Work> static std::string errors_printed_by(Work work)
{
	int saved = dup(2), file = memfd_create("errors", 0);
	char text[200] = "";

	dup2(file, 2);
	work();
	dup2(saved, 2);
	return pread(file, text, sizeof(text) - 1, 0) >= 0 ? text : "unreadable";
}

static bool check_quiet_queries()
{
	sycl::device gpu = gpus().back();
	std::string printed =
		errors_printed_by([&] { gpu.get_info<sycl::info::device::aspects>(); });

	if (!printed.empty())
		std::puts(printed.c_str());
	return printed.empty();
}

static int greatest_power_by_nvml(void *nvml, int gpu)
{
	auto *find = (int (*)(char *, void **))dlsym(nvml, "nvmlDeviceGetHandleByPciBusId_v2");
	auto *ask = (int (*)(void *, int *, int *))dlsym(
		nvml, "nvmlDeviceGetPowerManagementLimitConstraints");
	char address[32];
	void *handle;
	int least, most;

	cuDeviceGetPCIBusId(address, sizeof(address), gpu);
	return find(address, &handle) || ask(handle, &least, &most) ? -1 : most;
}

static bool check_nvml()
{
	constexpr const char *library = "libnvidia-ml.so.1";
	sycl::device gpu = gpus().at(0);
	bool right = report("  not needed to list", !dlopen(library, RTLD_LAZY | RTLD_NOLOAD));

	if (gpu.has(sycl::aspect::ext_intel_fan_speed))
		std::printf("  fan %d\n", gpu.get_info<intel_info::fan_speed>());
	if (gpu.has(sycl::aspect::ext_intel_current_clock_throttle_reasons))
		std::printf("  throttle reasons %zu\n",
			    gpu.get_info<intel_info::current_clock_throttle_reasons>().size());
	if (!gpu.has(sycl::aspect::ext_intel_power_limits))
		return report("  works without", works(gpu)) && right;

	int most = gpu.get_info<intel_info::max_power_limit>();

	std::printf("  power %d to %d\n", gpu.get_info<intel_info::min_power_limit>(), most);
	return most == greatest_power_by_nvml(dlopen(library, RTLD_LAZY), 0) && right;
}

// ---- host-import ----

static bool is_pinned(void *memory)
{
	CUmemorytype type;

	return !cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CUdeviceptr(memory));
}

// `there_and_back` must restore the bytes, over any borders of pinned memory.
template <class Copies> static bool restores(char *host, size_t bytes, Copies there_and_back)
{
	static char seed;

	seed++;
	for (size_t i = 0; i < bytes; i++)
		host[i] = char(i * 7 + seed);
	there_and_back([&] { std::fill_n(host, bytes, 0); });
	for (size_t i = 0; i < bytes; i++)
		if (host[i] != char(i * 7 + seed))
			return false;
	return true;
}

static bool copies_right(sycl::queue &queue, char *device, char *host, size_t bytes)
{
	return restores(host, bytes, [&](auto erase) {
		queue.memcpy(device, host, bytes).wait();
		erase();
		queue.memcpy(host, device, bytes).wait();
	});
}

// The accessors leave out some of each row, so that libsycl copies rectangles.
static bool buffer_copies_right(sycl::queue &queue, char *host, size_t rows, size_t width)
{
	sycl::buffer<char, 2> buffer(sycl::range(rows, width + 64));
	sycl::range part(rows, width);

	return restores(host, rows * width, [&](auto erase) {
		queue.submit([&](sycl::handler &handler) {
			     handler.copy(host,
					  sycl::accessor(buffer, handler, part, sycl::write_only));
		     }).wait();
		erase();
		queue.submit([&](sycl::handler &handler) {
			     handler.copy(sycl::accessor(buffer, handler, part, sycl::read_only),
					  host);
		     }).wait();
	});
}

static bool check_host_import()
{
	constexpr size_t all = 1 << 20, small = 100001;
	sycl::queue queue(gpus().back());
	std::vector<char> memory(all);
	char *host = memory.data(), *odd = host + 4099;
	char *device = sycl::malloc_device<char>(all, queue);
	char *pinned = sycl::malloc_host<char>(all, queue);
	auto prepare = [&](void *at, size_t bytes) {
		experimental::prepare_for_device_copy(at, bytes, queue);
	};
	auto release = [&](void *at) { experimental::release_from_device_copy(at, queue); };
	CUcontext before = current_context();

	prepare(host, all);

	bool right = report("  pinned", is_pinned(host));

	right &= report("  the thread keeps its context", current_context() == before);
	prepare(host, all);
	right &= report("  twice", is_pinned(host) && copies_right(queue, device, host, small));
	release(host);
	right &= report("  released", !is_pinned(host) && copies_right(queue, device, host, small));
	release(host);
	prepare(odd, small);
	right &= report("  unaligned", is_pinned(odd) && copies_right(queue, device, odd, small));
	right &= report("  a copy out of the range",
			copies_right(queue, device, odd + 5, 3 * small));
	right &= report("  a buffer's rows", buffer_copies_right(queue, odd + 5, 30, 7000));
	prepare(odd + small, small);
	prepare(odd + 9, 4 * small);
	right &= report("  neighbours and overlaps",
			copies_right(queue, device, odd, 6 * small) &&
				copies_right(queue, device, host, 6 * small));
	for (char *at : { odd + 9, odd, odd + small })
		release(at);
	right &= report("  all released", !is_pinned(odd) && !is_pinned(odd + small + 9000));
	prepare(pinned, all);
	release(pinned);
	return report("  host USM stays pinned", is_pinned(pinned)) && right;
}

// ---- fill-2d ----

// The private handler::supportsUSMFill2D(). Where it is false libsycl wants a kernel of its own,
// which a program with no device code lacks.
extern bool supports_fill_2d(sycl::handler *) asm("_ZN4sycl3_V17handler17supportsUSMFill2DEv");

static bool offers_fill_2d(sycl::queue &queue)
{
	bool offered = false;

	queue.submit([&](sycl::handler &handler) { offered = supports_fill_2d(&handler); });
	return offered;
}

static bool check_fill_2d()
{
	sycl::queue queue(gpus().back());

	if (!report("  it is offered", offers_fill_2d(queue)))
		return false;

	bool right = report("  memset2d and fill2d", fills_every_shape(queue));
	experimental::command_graph graph(queue.get_context(), queue.get_device());

	return right &
	       report("  a program with a graph gets libsycl's own kernel", !offers_fill_2d(queue));
}

int main(int count, char **words)
{
	return run_checks({ { "native-command", check_native_command },
			    { "lazy-start", check_lazy_start },
			    { "quiet-queries", check_quiet_queries },
			    { "nvml", check_nvml },
			    { "host-import", check_host_import },
			    { "fill-2d", check_fill_2d } },
			  words + 1, words + count);
}
