// What the programs in this directory share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <link.h>
#include <vector>

inline bool report(const char *what, bool right)
{
	std::printf("%s: %s\n", what, right ? "right" : "WRONG");
	std::fflush(stdout);
	return right;
}

// A loader prefers the adapter beside it, so a comparison must show which file it measured.
inline void print_adapter()
{
	dl_iterate_phdr(
		[](dl_phdr_info *library, size_t, void *) {
			if (std::strstr(library->dlpi_name, "libur_adapter_cuda"))
				std::printf("adapter %s\n", library->dlpi_name);
			return 0;
		},
		nullptr);
}

template <typename Work> double microseconds(Work work)
{
	using clock = std::chrono::steady_clock;
	auto start = clock::now();

	work();
	return std::chrono::duration<double, std::micro>(clock::now() - start).count();
}

// Microseconds a step, over several batches.
struct timing {
	double least, median;

	timing(std::vector<double> batches, double steps)
	{
		std::sort(batches.begin(), batches.end());
		least = batches.front() / steps;
		median = batches[batches.size() / 2] / steps;
	}
};

// `settle` ends each of 21 batches, and is not timed.
template <typename Step, typename Settle = void (*)()>
timing time_steps(
	int repeats, Step step, Settle settle = [] {})
{
	std::vector<double> batches(21);

	for (double &batch : batches) {
		batch = microseconds([&] {
			for (int i = 0; i < repeats; i++)
				step();
		});
		settle();
	}
	return timing(batches, repeats);
}

inline void print_timing(const char *name, timing took)
{
	std::printf("%s\t%.3f\t%.3f\n", name, took.least, took.median);
}

template <typename... Arguments> void print_best(const char *name, Arguments... arguments)
{
	print_timing(name, time_steps(arguments...));
}
