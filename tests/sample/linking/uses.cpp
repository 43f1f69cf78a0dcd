// Needs a device link with defines.cpp, for a function and for a variable.
#include "kernels.hpp"

int check_uses()
{
	sycl::queue queue;

	return check_defines() || result_of(queue, [] { return triple(counter.get()); }) != 18;
}
