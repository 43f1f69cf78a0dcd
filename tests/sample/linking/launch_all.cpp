// Has libsycl launch each kernel of the program that loads this.
#include <sycl/sycl.hpp>

extern "C" void launch_all()
{
	sycl::queue queue;

	for (const sycl::kernel_id &id : sycl::get_kernel_ids()) {
		// libsycl lists SYCL_EXTERNAL functions too.
		if (std::string(id.get_name()).find("_kernel") == std::string::npos)
			continue;

		auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
			queue.get_context(), { id });

		queue.submit([&](sycl::handler &job) { job.single_task(bundle.get_kernel(id)); });
	}
}
