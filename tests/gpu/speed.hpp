// The work that speed.cpp and speed.cu have in common.
#pragma once

#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

#ifdef __CUDACC__
#define ON_DEVICE __device__
#else
#define ON_DEVICE
#endif

constexpr size_t large = 384 << 20;
constexpr size_t pitch = 16384, width = 8192, height = 16384;
constexpr size_t cube_sides[] = { 254, 257, 382, 383, 384 };

// Aligned as far as its size allows, so that CUDA's kernel may use wide stores.
template <size_t size> struct alignas(size & -size) element {
	unsigned char bytes[size];
};

template <class Element> Element uneven()
{
	Element value;

	for (size_t i = 0; i < sizeof(value); i++)
		reinterpret_cast<unsigned char *>(&value)[i] = i + 1;
	return value;
}

// Each of nine batches includes the wait for its steps.
template <class Step, class Wait> timing time_of(int repeats, Step step, Wait wait)
{
	std::vector<double> batches(9);

	step(), wait();
	for (double &batch : batches)
		batch = microseconds([&] {
			for (int i = 0; i < repeats; i++)
				step();
			wait();
		});
	return timing(batches, repeats);
}

template <class Work> void in_threads(Work work)
{
	std::vector<std::thread> threads;

	for (int i = 0; i < 8; i++)
		threads.emplace_back(work);
	for (std::thread &thread : threads)
		thread.join();
}

// x runs along the memory.
struct shape {
	size_t x, y, z;
};

inline std::string name_of(shape size)
{
	return "range " + std::to_string(size.z) + "x" + std::to_string(size.y) + "x" +
	       std::to_string(size.x);
}

inline std::vector<shape> many_shapes()
{
	std::vector<shape> all = { { 3, 1000000, 1 }, { 33, 100000, 1 },  { 100, 50000, 1 },
				   { 762, 40000, 1 }, { 100003, 100, 1 }, { 1000000, 3, 1 },
				   { 5, 1000, 1000 }, { 1000, 1000, 5 },  { 130, 66, 514 },
				   { 722, 361, 37 },  { 1440, 721, 13 },  { 61, 500, 300 },
				   { 7, 600000, 1 },  { 17, 240000, 1 },  { 48, 84000, 1 },
				   { 65, 60000, 1 },  { 36, 720000, 1 } };

	for (size_t length : { 100, 1000, 9999, 100000, 1000000, 1000003, 10000000, 16777216,
			       16777259, 30000000, 43046721, 50000000 })
		all.push_back({ length, 1, 1 });
	for (size_t side : { 50, 100, 250, 333, 500, 513, 999, 1000, 1021, 1026, 1500, 2002, 2049,
			     3000, 4094, 4096, 4099, 5000, 6561 })
		all.push_back({ side, side, 1 });
	for (size_t side : { 17,  33,  50,  65,	 96,  100, 126, 127, 129, 150, 200,
			     254, 255, 256, 257, 258, 300, 320, 350, 382, 383, 384 })
		all.push_back({ side, side, side });
	return all;
}

ON_DEVICE inline float chain(float value, int steps)
{
	for (int i = 0; i < steps; i++)
		value = value * value * 0.25f + 0.5f;
	return value;
}

// Kind 0 adds, 1 is a stencil, 2 computes, and 3 reads across the rows, as a transpose does.
template <int kind>
ON_DEVICE void work(float *to, const float *from, size_t x, size_t y, size_t z, shape size)
{
	size_t at = (z * size.y + y) * size.x + x, plane = size.x * size.y;

	if (kind == 0)
		to[at] = from[at] + 1;
	if (kind == 1)
		to[at] = from[at - (x > 0)] + from[at + (x + 1 < size.x)] +
			 from[at - (y > 0) * size.x] + from[at + (y + 1 < size.y) * size.x] +
			 from[at - (z > 0) * plane] + from[at + (z + 1 < size.z) * plane];
	if (kind == 2)
		to[at] = chain(from[at], 100);
	if (kind == 3)
		to[at] = from[z * plane + x * size.y + y];
}
