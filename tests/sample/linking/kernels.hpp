// SYCL code for the tests of linking. Each function in C gives 0 if its kernels' results are right.
#pragma once

#include <sycl/sycl.hpp>

namespace oneapi_experimental = sycl::ext::oneapi::experimental;

// defines.cpp has both of these, and uses.cpp needs them.
SYCL_EXTERNAL int triple(int value);
extern SYCL_EXTERNAL oneapi_experimental::device_global<int> counter;

template <class Work> int result_of(sycl::queue &queue, Work work)
{
	int *place = sycl::malloc_device<int>(1, queue), result = 0;

	queue.single_task([=] { *place = work(); }).wait_and_throw();
	queue.copy(place, &result, 1).wait_and_throw();
	sycl::free(place, queue);
	return result;
}

// Each file that uses it gets a kernel of the same name.
struct square {
	int value;

	int operator()() const
	{
		return value * value;
	}
};

extern "C" int check_alone();
extern "C" int check_defines();
extern "C" int check_uses();
