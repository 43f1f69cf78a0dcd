// A work-group must divide the range. Above 32, the source lets its first side be only a power of
// two, so a range of 257^3 gets groups that are one item wide and read memory with a stride.
// Here every shape that divides a large range is given a cost, and the cheapest is taken.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace urpack::group_shape
{

using triple = std::array<size_t, 3>;

// The costs were fitted on NVIDIA's H100 and H200, so on AMD's GPUs only a gross difference counts.
#ifdef __HIP_PLATFORM_AMD__
constexpr size_t warp = 64;
constexpr double worthwhile = 0.5;
#else
constexpr size_t warp = 32;
constexpr double worthwhile = 0.95;
#endif

// Fewer groups would leave multiprocessors idle, so a smaller range keeps the source's choice.
constexpr size_t fewest_groups = 256, large_range = 256 * fewest_groups;
constexpr size_t longest_grid_side = 65535; // but for the first

inline size_t volume(const triple &sides)
{
	return sides[0] * sides[1] * sides[2];
}

// An estimate of a kernel's time, as a multiple of the best. `items` is the group size with which
// the kernel fills a multiprocessor.
inline double cost(const triple &group, const triple &range, size_t items)
{
	if (range[1] / group[1] > longest_grid_side || range[2] / group[2] > longest_grid_side)
		return std::numeric_limits<double>::infinity();

	size_t size = volume(group), warps = (size + warp - 1) / warp;
	size_t room = std::max(items / warp, warps);
	size_t run = group[0] == range[0] ? group[0] * group[1] : group[0]; // neighbours in memory
	double idle_lanes = double(warps * warp) / size;
	double too_small = std::max(1.0, 256.0 / size); // the GPU starts groups at a limited rate
	double too_large = 1 + size / 4096.0; // a group holds its place until its last warp ends
	double left_over = 1 + 0.25 * (room % warps) / room;
	double narrow = 1 + 2.0 / run + 3.0 / run / run;
	double unaligned = run % 32 ? 1.03 : 1;
	// A kernel may also read along the second side, as a transpose does.
	double flat = range[1] > 1 ? 1 + 0.85 / (group[1] * group[1] * group[1]) : 1;

	return idle_lanes * too_small * too_large * left_over * narrow * unaligned * flat;
}

// In rising order.
inline std::vector<size_t> divisors(size_t number, size_t limit)
{
	std::vector<size_t> found;
	bool is_short = number <= UINT32_MAX; // a shorter division is several times as fast

	for (uint32_t each = 1; each <= limit && size_t(each) * each <= number; each++) {
		if (is_short ? uint32_t(number) % each : number % each)
			continue;
		found.push_back(each);
		if (number / each <= limit && number / each != each)
			found.push_back(number / each);
	}
	std::sort(found.begin(), found.end());
	return found;
}

inline triple improve(triple best, const triple &range, const size_t *sides, size_t items)
{
	size_t most = std::min(items, volume(range) / fewest_groups);
	double lowest = worthwhile * cost(best, range, items);
	std::vector<size_t> along[3];

	for (int axis = 0; axis < 3; axis++)
		along[axis] = divisors(range[axis], std::min(most, sides[axis]));

	// Widening a full group that is 8 items wide gains little, and slows a transpose by a
	// fifth.
	size_t widest = best[0] >= 8 && volume(best) >= 256 ? best[0] : sides[0];

	for (size_t x : along[0]) {
		if (x > widest)
			break;
		for (size_t y : along[1]) {
			if (x * y > most)
				break;
			for (size_t z : along[2]) {
				if (x * y * z > most)
					break;
				if (double each = cost({ x, y, z }, range, items); each < lowest) {
					lowest = each;
					best = { x, y, z };
				}
			}
		}
	}
	return best;
}

// SYCL's headers wrap a kernel when they round its range up. The wrapper has the program's range as
// an argument and skips the items beyond it, on every side.
inline bool is_rounded(const char *kernel)
{
	constexpr char detail[] = "_ZTSN4sycl3_V16detail";

	if (std::strncmp(kernel, detail, sizeof(detail) - 1) != 0)
		return false;
	for (const char *wrapper :
	     { "18RoundedRangeKernelI", "24RoundedRangeKernelWithKHI", "19__pf_kernel_wrapperI" })
		if (std::strncmp(kernel + sizeof(detail) - 1, wrapper, std::strlen(wrapper)) == 0)
			return true;
	return false;
}

// The headers round only the side that varies slowest, so the first may still have no good divisor.
inline size_t first_side(const char *kernel, size_t side)
{
	size_t step = side < 32 * 256 ? warp : 256;

	// Kernels are compiled to assume that a range fits in an int.
	if (side < 4 * warp || side > INT32_MAX - step || side % step == 0 || !is_rounded(kernel))
		return side;
	return side + step - side % step;
}

// Takes the arguments of the source's own guess. A thread remembers its latest answers.
template <class Guess>
void choose(const char *kernel, Guess guess, size_t *group, const size_t *global,
	    const size_t *sides, size_t items)
{
	static thread_local struct {
		triple range, group;
		size_t items;
	} known[16];
	static thread_local size_t turn;
	const triple range = { first_side(kernel, global[0]), global[1], global[2] };
	auto *entry = std::find_if(known, std::end(known), [&](const auto &each) {
		return each.items == items && each.range == range;
	});

	if (entry == std::end(known)) {
		triple chosen = { 1, 1, 1 };

		guess(chosen.data(), range.data(), sides, items);
		if (volume(range) >= large_range)
			chosen = improve(chosen, range, sides, items);
		entry = &(known[turn++ % std::size(known)] = { range, chosen, items });
	}
	std::copy(entry->group.begin(), entry->group.end(), group);
}

} // namespace urpack::group_shape
