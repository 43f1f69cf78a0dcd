#include "lib/base/pool.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* One malloc an allocation, so that AddressSanitizer still sees every bound. */
struct pool_block {
	struct pool_block *next;
	void (*drop)(void *);
	void *resource;
	_Alignas(max_align_t) char data[];
};

void *pool_alloc(struct pool *pool, size_t size)
{
	struct pool_block *block = size < SIZE_MAX / 2 ? calloc(1, sizeof(*block) + size) : NULL;

	if (!block) {
		fputs("urpack: out of memory\n", stderr);
		abort();
	}
	block->next = pool->blocks;
	pool->blocks = block;
	return block->data;
}

void *pool_copy(struct pool *pool, const void *data, size_t size)
{
	void *copy = pool_alloc(pool, size + 1);

	if (size)
		memcpy(copy, data, size);
	return copy;
}

void pool_defer(struct pool *pool, void (*drop)(void *), void *resource)
{
	pool_alloc(pool, 0);
	pool->blocks->drop = drop;
	pool->blocks->resource = resource;
}

void pool_merge(struct pool *pool, struct pool *from)
{
	struct pool_block **end = &from->blocks;

	while (*end)
		end = &(*end)->next;
	*end = pool->blocks;
	pool->blocks = from->blocks;
	from->blocks = NULL;
}

void pool_release(struct pool *pool)
{
	while (pool->blocks) {
		struct pool_block *block = pool->blocks;

		pool->blocks = block->next;
		if (block->drop)
			block->drop(block->resource);
		free(block);
	}
}

/* The capacity is the next power of two, so a list need not store it. One spare stays zero. */
void *pool_grow(struct pool *pool, void *items, size_t count, size_t item_size)
{
	if (items && (count & (count - 1)) != 0)
		return items;

	void *larger = pool_alloc(pool, (count ? 2 * count + 1 : 2) * item_size);

	if (items)
		memcpy(larger, items, count * item_size);
	return larger;
}
