// The kernels of codegen.cpp and codegen.cu. Each shows one way in which icpx's code can be slower
// than nvcc's. A kernel reads `from`, which holds numbers between 0.25 and 0.75, and fills `to`.
#pragma once

#include <cmath>
#include <numeric>

#include "speed.hpp"

constexpr int items = 1 << 22, group_size = 256;

template <class Function> struct math {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		float x = from[item], y = x + 0.125f, sum = 0;

		for (int step = 0; step < 128; step++, x += 1.0f / 512)
			sum += Function()(x, y);
		to[item] = sum;
	}
};

#define FUNCTION(name, value)                                                                      \
	struct name {                                                                              \
		ON_DEVICE float operator()(float x, [[maybe_unused]] float y) const                \
		{                                                                                  \
			return value;                                                              \
		}                                                                                  \
	}

FUNCTION(sine, std::sin(x));
FUNCTION(exponential, std::exp(x));
FUNCTION(logarithm, std::log(x));
FUNCTION(power, std::pow(x, y));
FUNCTION(hyperbolic_tangent, std::tanh(x));
FUNCTION(square_root, std::sqrt(x));
FUNCTION(quotient, y / x);

// The arrays stay in registers only if the long loop is unrolled, and fit there only if the
// compiler does not put off the arithmetic until the last branch of the last sine.
struct rotations {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		double real[8], imaginary[8], sum = 0;

		for (int i = 0; i < 8; i++)
			real[i] = from[item] + i, imaginary[i] = from[item] - i;
		for (int i = 0; i < 8; i++) {
			double angle = from[item] * (i + 1), before = real[i];
			double cosine = std::cos(angle), sine = std::sin(angle);

			real[i] = before * cosine - imaginary[i] * sine;
			imaginary[i] = before * sine + imaginary[i] * cosine;
		}
		for (int i = 0; i < 8; i++)
			sum += real[i] * real[7 - i] + imaginary[i] * imaginary[i];
		to[item] = sum;
	}
};

// In SYCL, as_global() is address_space_cast. CUDA needs none.
ON_DEVICE const float *as_global(const float *pointer);

struct casts {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		float sum = 0;

		for (int step = 0; step < 32; step++)
			sum += *as_global(from + (item + step * group_size) % items);
		to[item] = sum;
	}
};

// A few items add up long columns. They wait for memory, unless the loop is unrolled.
struct columns {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		int step = int(from[0] * 8192); // 2,048, which the compiler does not know
		float sum = 0;

		for (int i = item; item < step && i < items; i += step)
			sum += 1 / from[i];
		to[item] = sum;
	}
};

// Loops of unknown length that are too short for their unrolled form. nvcc overlaps the loads of
// their turns even so. LLVM's -unroll-remainder does that too, but slows more kernels than it
// helps.
struct windows {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		int width = int(from[0] * 8192), radius = width / 2048; // 2,048 and 1
		bool is_inside = item >= 2 * width && item < items - 2 * width;
		float sum = 0;

		for (int row = -radius; is_inside && row <= radius; row++)
			for (int column = -radius; column <= radius; column++)
				sum += from[item + row * width + column];
		to[item] = sum;
	}
};

// Bisection for a square root. Once its sum is regrouped, the difference is hardly ever zero.
struct search {
	ON_DEVICE void operator()(float *to, const float *from, int item) const
	{
		float low = 0, high = 1, middle = 0, wanted = from[item] + 64;

		for (int step = 0; step < 200; step++) {
			middle = (low + high) / 2;

			float difference = (middle * middle + 64) - wanted;

			if (difference == 0)
				break;
			(difference < 0 ? low : high) = middle;
		}
		to[item] = middle;
	}
};

template <class Measure> void each_kernel(Measure measure)
{
	measure("sin", math<sine>());
	measure("exp", math<exponential>());
	measure("log", math<logarithm>());
	measure("pow", math<power>());
	measure("tanh", math<hyperbolic_tangent>());
	measure("sqrt", math<square_root>());
	measure("division", math<quotient>());
	measure("rotations", rotations());
	measure("casts", casts());
	measure("columns", columns());
	measure("windows", windows());
	measure("search", search());
}

inline std::vector<float> input()
{
	std::vector<float> numbers(items);

	for (int i = 0; i < items; i++)
		numbers[i] = 0.25f + (i % 1024) / 2048.0f;
	return numbers;
}

inline double mean_of(const std::vector<float> &numbers)
{
	return std::accumulate(numbers.begin(), numbers.end(), 0.0) / numbers.size();
}
