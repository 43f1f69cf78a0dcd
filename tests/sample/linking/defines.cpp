// Needs no other file, but uses.cpp needs it.
#include "kernels.hpp"

SYCL_EXTERNAL oneapi_experimental::device_global<int> counter;

int triple(int value)
{
	return 3 * value;
}

int check_defines()
{
	sycl::queue queue;

	return result_of(queue, [] { return counter.get() = triple(2); }) != 6 ||
	       result_of(queue, square{ 7 }) != 49;
}
