/* Allocations, pinning, memsets and copies. Every kind of memory is the host's, so tests can read
 * it. */
#include <stdlib.h>
#include <string.h>

#include "parts.h"

enum kind {
	HOST = 1, /* 1 and 2 are values of CUmemorytype */
	DEVICE,
	MANAGED,
	PINNED
};

static struct range {
	struct range *next;
	char *start;
	size_t size;
	enum kind kind;
	int device;
} * ranges;

static struct range *overlap(const char *start, size_t size)
{
	struct range *range = ranges;

	while (range && (start >= range->start + range->size || start + size <= range->start))
		range = range->next;
	return range;
}

/* The driver refuses bytes that begin in one of its ranges and run out of it. */
static bool overruns(const char *start, size_t size)
{
	struct range *range = overlap(start, 1);

	return range && start + size > range->start + range->size;
}

static int add_range(char *start, size_t size, enum kind kind)
{
	LOCKED;
	struct range *range = malloc(sizeof(*range));

	*range = (struct range){ ranges, start, size, kind, mock_current_device() };
	ranges = range;
	mock_counters[kind == PINNED ? MOCK_PINNED_RANGES : MOCK_ALLOCATIONS]++;
	return 0;
}

static bool remove_range(char *start, bool pinned)
{
	LOCKED;

	for (struct range **link = &ranges, *range; (range = *link); link = &range->next) {
		if (range->start != start || (range->kind == PINNED) != pinned)
			continue;
		for (int device = 0; device < 16; device++)
			mock_finish_device(device);
		*link = range->next;
		free(range);
		mock_counters[pinned ? MOCK_PINNED_RANGES : MOCK_ALLOCATIONS]--;
		return true;
	}
	return false;
}

static int allocate(void **memory, size_t size, enum kind kind)
{
	REQUIRE_CONTEXT(mock_current_device());
	if (!size)
		return INVALID_VALUE;
	if (size > 16UL << 30 || posix_memalign(memory, 512, size))
		return OUT_OF_MEMORY;
	return add_range(*memory, size, kind);
}

int cuMemAlloc_v2(void **memory, size_t size)
{
	return allocate(memory, size, DEVICE);
}

int cuMemAllocManaged(void **memory, size_t size, unsigned flags)
{
	return allocate(memory, size, MANAGED);
}

int cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
	return allocate(memory, size, HOST);
}

int cuMemAllocPitch_v2(void **memory, size_t *pitch, size_t width, size_t height, unsigned element)
{
	*pitch = (width + 511) / 512 * 512;
	return allocate(memory, *pitch * height, DEVICE);
}

int cuMemAllocAsync(void **memory, size_t size, struct stream *stream)
{
	REQUIRE_CONTEXT(mock_stream_device(stream));
	return allocate(memory, size, DEVICE);
}

int cuMemFree_v2(void *memory)
{
	if (memory && !remove_range(memory, false))
		return INVALID_VALUE;
	free(memory);
	return 0;
}
ALSO_NAMED(cuMemFreeHost, cuMemFree_v2);

int cuMemFreeAsync(void *memory, struct stream *stream)
{
	REQUIRE_CONTEXT(mock_stream_device(stream));
	return cuMemFree_v2(memory);
}

int cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_current_device());
	return overlap(memory, size) ? ALREADY_PINNED : add_range(memory, size, PINNED);
}

int cuMemHostUnregister(void *memory)
{
	REQUIRE_CONTEXT(mock_current_device());
	return remove_range(memory, true) ? 0 : NOT_PINNED;
}

int cuMemHostGetDevicePointer_v2(void **on_device, void *memory, unsigned flags)
{
	LOCKED;

	REQUIRE_CONTEXT(mock_current_device());
	*on_device = memory;
	return overlap(memory, 1) ? 0 : INVALID_VALUE;
}

int cuMemGetInfo_v2(size_t *available, size_t *total)
{
	REQUIRE_CONTEXT(mock_current_device());
	*total = 16UL << 30;
	*available = (15UL - (size_t)mock_current_device()) << 30;
	return 0;
}

int cuMemGetAllocationGranularity(size_t *granularity, const void *properties, int option)
{
	*granularity = 2 << 20;
	return 0;
}

int cuPointerGetAttribute(void *value, int attribute, char *memory)
{
	LOCKED;
	struct range *range = overlap(memory, 1);

	if (!range)
		return INVALID_VALUE;
	switch (attribute) {
	case 2:
		*(int *)value = range->kind == DEVICE || range->kind == MANAGED ? DEVICE : HOST;
		return 0;
	case 3:
		*(char **)value = memory;
		return 0;
	case 8:
		*(int *)value = range->kind == MANAGED;
		return 0;
	case 9:
		*(int *)value = range->device;
		return 0;
	case 11:
		*(char **)value = range->start;
		return 0;
	case 12:
		*(size_t *)value = range->size;
		return 0;
	default:
		return INVALID_VALUE;
	}
}

/* The values of an unknown address are left alone. */
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, char *memory)
{
	for (unsigned i = 0; i < count; i++)
		cuPointerGetAttribute(values[i], attributes[i], memory);
	return 0;
}

int cuMemPrefetchAsync(void *memory, size_t size, int device, struct stream *stream)
{
	REQUIRE_CONTEXT(mock_stream_device(stream));
	return size ? 0 : INVALID_VALUE;
}

int cuMemAdvise(void *memory, size_t size, int advice, int device)
{
	REQUIRE_CONTEXT(mock_current_device());
	return size ? 0 : INVALID_VALUE;
}

static void run_memset(void *data)
{
	const struct memset_2d *set = data;

	for (size_t row = 0; row < set->height; row++)
		for (size_t i = 0; i < set->width; i++)
			memcpy(set->to + row * set->pitch + i * set->element_size, &set->value,
			       set->element_size);
}

int mock_check_memset(const struct memset_2d *set)
{
	LOCKED;
	size_t row = set->width * set->element_size;

	if (!row || !set->height)
		return 0;
	if ((size_t)set->to % set->element_size || !overlap(set->to, 1))
		return INVALID_VALUE;
	if (set->height > 1 && (set->pitch < row || set->pitch % set->element_size))
		return INVALID_VALUE;
	return overruns(set->to, set->pitch * (set->height - 1) + row) ? INVALID_VALUE : 0;
}

int mock_memset(const struct memset_2d *set, struct stream *stream)
{
	LOCKED;
	struct range *range = overlap(set->to, 1);

	REQUIRE_CONTEXT(mock_stream_device(stream));
	if (range && range->kind == DEVICE)
		REQUIRE_CONTEXT(range->device);
	return mock_check_memset(set) ?: mock_defer(stream, run_memset, set, sizeof(*set));
}

#define MEMSETS(bits, type)                                                                        \
	int cuMemsetD2D##bits##Async(char *to, size_t pitch, type value, size_t width,             \
				     size_t height, struct stream *stream)                         \
	{                                                                                          \
		struct memset_2d set = { to, pitch, value, sizeof(type), width, height };          \
                                                                                                   \
		return mock_memset(&set, stream);                                                  \
	}                                                                                          \
	int cuMemsetD##bits##Async(char *to, type value, size_t count, struct stream *stream)      \
	{                                                                                          \
		return cuMemsetD2D##bits##Async(to, 0, value, count, 1, stream);                   \
	}
MEMSETS(8, unsigned char)
MEMSETS(16, unsigned short)
MEMSETS(32, unsigned)

static char *row_of(const struct copy_side *side, size_t y, size_t z)
{
	return (side->type == HOST ? side->host : side->device) + side->x +
	       side->pitch * (side->y + y + side->height * (side->z + z));
}

static size_t span_of(const struct copy_3d *copy, const struct copy_side *side)
{
	return (size_t)(row_of(side, copy->height - 1, copy->depth - 1) - row_of(side, 0, 0)) +
	       copy->width;
}

struct pending_copy {
	struct copy_3d copy;
	char *staged;
};

static void run_copy(void *data)
{
	const struct pending_copy *pending = data;
	const struct copy_3d *copy = &pending->copy;

	for (size_t z = 0; z < copy->depth; z++)
		for (size_t y = 0; y < copy->height; y++)
			memmove(row_of(&copy->to, y, z), row_of(&copy->from, y, z), copy->width);
	free(pending->staged);
}

static bool is_valid_side(const struct copy_3d *copy, const struct copy_side *side)
{
	char *start = row_of(side, 0, 0);

	return start && !overruns(start, span_of(copy, side)) &&
	       (copy->height == 1 || side->pitch >= copy->width);
}

int mock_check_copy(const struct copy_3d *copy)
{
	LOCKED;

	return is_valid_side(copy, &copy->from) && is_valid_side(copy, &copy->to) ? 0
										  : INVALID_VALUE;
}

/* As in the real driver, pageable memory is read during the call, and written before it returns. */
int cuMemcpy3DAsync_v2(const struct copy_3d *copy, struct stream *stream)
{
	LOCKED;
	struct pending_copy pending = { *copy };
	char *from = row_of(&copy->from, 0, 0), *to = row_of(&copy->to, 0, 0);
	size_t from_span = span_of(copy, &copy->from);

	REQUIRE_CONTEXT(mock_stream_device(stream));
	if (!copy->width || !copy->height || !copy->depth)
		return 0;
	if (mock_check_copy(copy))
		return INVALID_VALUE;
	if (!overlap(from, 1)) {
		pending.staged = memcpy(malloc(from_span), from, from_span);
		pending.copy.from = (struct copy_side){ .device = pending.staged,
							.pitch = copy->from.pitch,
							.height = copy->from.height };
	}
	mock_defer(stream, run_copy, &pending, sizeof(pending));
	return overlap(to, 1) ? 0 : cuStreamSynchronize(stream);
}

/* CUDA_MEMCPY2D. */
struct copy_2d {
	struct side_2d {
		size_t x, y;
		int type;
		char *host, *device;
		void *array;
		size_t pitch;
	} from, to;
	size_t width, height;
};

static struct copy_side side_of(struct side_2d side)
{
	return (struct copy_side){ .x = side.x,
				   .y = side.y,
				   .type = side.type,
				   .host = side.host,
				   .device = side.device,
				   .pitch = side.pitch };
}

int cuMemcpy2DAsync_v2(const struct copy_2d *flat, struct stream *stream)
{
	struct copy_3d copy = { side_of(flat->from), side_of(flat->to), flat->width, flat->height,
				1 };

	return cuMemcpy3DAsync_v2(&copy, stream);
}

int cuMemcpyAsync(char *to, char *from, size_t size, struct stream *stream)
{
	struct copy_3d copy = { { .device = from }, { .device = to }, size, 1, 1 };

	return cuMemcpy3DAsync_v2(&copy, stream);
}
ALSO_NAMED(cuMemcpyHtoDAsync_v2, cuMemcpyAsync);
ALSO_NAMED(cuMemcpyDtoHAsync_v2, cuMemcpyAsync);
ALSO_NAMED(cuMemcpyDtoDAsync_v2, cuMemcpyAsync);

/* It waits only for a copy that ends in host memory. */
int cuMemcpy(char *to, char *from, size_t size)
{
	LOCKED;
	struct range *range = overlap(to, 1);
	int error = cuMemcpyAsync(to, from, size, NULL);

	return error || (range && range->kind == DEVICE) ? error : cuStreamSynchronize(NULL);
}
ALSO_NAMED(cuMemcpyHtoD_v2, cuMemcpy);
ALSO_NAMED(cuMemcpyDtoH_v2, cuMemcpy);
ALSO_NAMED(cuMemcpyDtoD_v2, cuMemcpy);
