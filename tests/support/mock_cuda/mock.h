/* What a test program may ask of the mock driver, beside CUDA's own calls. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum mock_counter {
	/* Those that live now. */
	MOCK_CONTEXTS,
	MOCK_STREAMS,
	MOCK_EVENTS,
	MOCK_ALLOCATIONS,
	MOCK_PINNED_RANGES,
	MOCK_MODULES,
	MOCK_GRAPHS,
	/* Those that there have been. */
	MOCK_OPERATIONS, /* copies, memsets, launches and host functions */
	MOCK_STREAM_WAITS,
	MOCK_HOST_WAITS,
	MOCK_MODULE_LOADS, /* each waits for all the work of its GPU */
	MOCK_OCCUPANCY_QUERIES,
	MOCK_WRONG_CONTEXTS,
	MOCK_COUNTERS
};

long mock_count(enum mock_counter counter);

/* Moves the clock of events forward, as if the process had grown older. */
void mock_age(double seconds);

/* What the real driver's exit handler does: calls that need a context fail from then on. */
void mock_shut_down(void);

/*
 * No PTX is run. If the program exports `void mock_kernel_NAME(const struct mock_launch *)`, that
 * is called when the kernel NAME is launched. To do work in the stream's order, it copies its
 * arguments and calls cuLaunchHostFunc(). For a graph's node it is called when the node is made or
 * updated, with no stream.
 *
 * A kernel has 32 KiB of static local memory if its name has "static_local" in it, and needs 128
 * registers if it has "heavy", unless its module was compiled from PTX with a limit.
 */
struct mock_launch {
	unsigned grid[3], block[3], shared_bytes;
	void *stream;
	void **arguments;
};

#ifdef __cplusplus
}
#endif
