/*
 * Memory with one owner. Whatever a function returns lives in the pool it was given, and is freed
 * when that pool is released. A pool belongs to one thread. Running out of memory aborts.
 */
#pragma once

#include "lib/base/macros.h"

struct pool {
	struct pool_block *blocks;
};

/* Borrowed bytes. */
struct bytes {
	const void *data;
	size_t size;
};

/* Zeroed memory. */
__attribute__((returns_nonnull)) void *pool_alloc(struct pool *pool, size_t size);

/* A copy with a NUL after it, so text comes back as a string. */
__attribute__((returns_nonnull)) void *pool_copy(struct pool *pool, const void *data, size_t size);

/* Calls `drop(resource)` when the pool is released, newest first. */
void pool_defer(struct pool *pool, void (*drop)(void *), void *resource);

/* Hands everything in `from` over to `pool`. */
void pool_merge(struct pool *pool, struct pool *from);

void pool_release(struct pool *pool);

#define AUTO_POOL AUTO(pool_release)

__attribute__((returns_nonnull)) void *pool_grow(struct pool *pool, void *items, size_t count,
						 size_t item_size);

/* A growable array. Start from { 0 }; a copy of a list may be read but not added to. */
#define LIST_OF(type)                                                                              \
	{                                                                                          \
		type *items;                                                                       \
		size_t count;                                                                      \
	}

/* Appends one element, and gives a pointer to it that holds until the next append. */
#define LIST_ADD(pool, list, ...)                                                                  \
	({                                                                                         \
		__typeof__(*(list).items) added_ = __VA_ARGS__;                                    \
		(list).items = pool_grow(pool, (list).items, (list).count, sizeof(added_));        \
		(list).items[(list).count] = added_;                                               \
		&(list).items[(list).count++];                                                     \
	})
