// 2D fills of many shapes, compared byte by byte.
#pragma once

#include <array>
#include <cstring>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

// SYCL gives the pitch and the width in elements.
template <size_t period>
static bool fills_2d(sycl::queue &queue, size_t offset, size_t pitch, size_t width, size_t height)
{
	constexpr unsigned char blank = 0xee;
	std::vector<unsigned char> wanted(offset + pitch * height * period + 32, blank),
		got = wanted;
	char *memory = sycl::malloc_device<char>(wanted.size(), queue);
	std::array<unsigned char, period> element;
	sycl::event cleared = queue.memset(memory, blank, wanted.size()), filled;

	std::iota(element.begin(), element.end(), 1);
	for (size_t row = 0; row < height; row++)
		for (size_t column = 0; column < width; column++)
			std::memcpy(&wanted[offset + (row * pitch + column) * period], &element,
				    period);
	if (period == 1)
		filled = queue.ext_oneapi_memset2d(memory + offset, pitch, element[0], width,
						   height, cleared);
	else
		filled = queue.ext_oneapi_fill2d(memory + offset, pitch, element, width, height,
						 cleared);
	queue.memcpy(got.data(), memory, got.size(), filled).wait();
	sycl::free(memory, queue);
	return got == wanted;
}

static bool fills_every_shape(sycl::queue &queue)
{
	const size_t shapes[][3] = { { 1, 1, 1 },	{ 9, 1, 300 },	  { 64, 64, 5 },
				     { 101, 57, 35 },	{ 1024, 512, 7 }, { 3, 2, 70000 },
				     { 4099, 4096, 19 } };
	bool filled = true;

	for (auto [pitch, width, height] : shapes)
		for (size_t offset : { 0, 3 })
			filled &= fills_2d<1>(queue, offset, pitch, width, height) &&
				  fills_2d<2>(queue, offset, pitch, width, height) &&
				  fills_2d<4>(queue, offset, pitch, width, height) &&
				  fills_2d<8>(queue, offset, pitch, width, height) &&
				  fills_2d<3>(queue, offset, pitch, width, height) &&
				  fills_2d<24>(queue, offset, pitch, width, height);

	return filled && fills_2d<1100>(queue, 1, 5, 3, 6);
}
