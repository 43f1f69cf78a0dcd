// Needs no other file. Its device_global lives in an image, which no second image may hold.
#include "kernels.hpp"

static oneapi_experimental::device_global<int, decltype(oneapi_experimental::properties{
						       oneapi_experimental::device_image_scope })>
	own;

int check_alone()
{
	sycl::queue queue;

	result_of(queue, [] { return own.get() = 41; });
	return result_of(queue, [] { return own.get() + 1; }) != 42 ||
	       result_of(queue, square{ 5 }) != 25;
}
