/* What the files of the mock driver share. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "mock.h"

enum {
	INVALID_VALUE = 1,
	OUT_OF_MEMORY = 2,
	DEINITIALIZED = 4,
	INVALID_CONTEXT = 201,
	INVALID_HANDLE = 400,
	NOT_READY = 600,
	ALREADY_PINNED = 712,
	NOT_PINNED = 713
};

#define ALSO_NAMED(other, name) extern __typeof__(name) other __attribute__((alias(#name)))

/* One lock guards the whole driver, to the end of the block. */
#define LOCKED __attribute__((cleanup(mock_unlock), unused)) int locked_ = mock_lock()
int mock_lock(void);
void mock_unlock(int *unused);

extern _Atomic long mock_counters[MOCK_COUNTERS];

extern bool mock_has_shut_down;

int mock_device_of(const void *context);
int mock_current_device(void); /* -1 if the thread has no context */

/* Returns from the calling function unless the thread's context is that of `device`. */
#define REQUIRE_CONTEXT(device)                                                                    \
	do {                                                                                       \
		if (mock_has_shut_down)                                                            \
			return DEINITIALIZED;                                                      \
		if (mock_wrong_context(__func__, device))                                          \
			return INVALID_CONTEXT;                                                    \
	} while (0)
bool mock_wrong_context(const char *call, int device);

struct stream;
struct event;
int mock_stream_device(struct stream *stream);
/* `run` later gets a copy of the `size` bytes at `data`. */
int mock_defer(struct stream *stream, void (*run)(void *), const void *data, size_t size);
void mock_finish_device(int device);

void mock_fill_kernel(const struct mock_launch *launch);

/* CUDA_MEMCPY3D and CUDA_MEMSET_NODE_PARAMS. */
struct copy_3d {
	struct copy_side {
		size_t x, y, z, level;
		int type;
		char *host, *device;
		void *array, *reserved;
		size_t pitch, height;
	} from, to;
	size_t width, height, depth;
};

struct memset_2d {
	char *to;
	size_t pitch;
	unsigned value, element_size;
	size_t width, height;
};

/* CUDA_KERNEL_NODE_PARAMS, as far as it is read. */
struct kernel_node {
	struct function *function;
	unsigned grid[3], block[3], shared_bytes;
	void **arguments;
};

int mock_check_copy(const struct copy_3d *copy);
int mock_check_memset(const struct memset_2d *set);
int mock_memset(const struct memset_2d *set, struct stream *stream);
int mock_show_launch(const struct kernel_node *kernel, struct stream *stream);

int cuDeviceGetCount(int *devices);
int cuDeviceGetUuid(char *uuid, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active);
int cuStreamSynchronize(struct stream *stream);
int cuStreamWaitEvent(struct stream *stream, struct event *event, unsigned flags);
int cuEventRecord(struct event *event, struct stream *stream);
int cuMemcpy3DAsync_v2(const struct copy_3d *copy, struct stream *stream);
