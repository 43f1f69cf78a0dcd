/* Compiler attributes and scope-bound clean-up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NULL_TERMINATED __attribute__((sentinel))

/* Walks any list with `items` and `count`; `item` points at each element in turn. */
#define FOR_EACH(item, list)                                                                       \
	for (__typeof__(*(list).items) *item = (list).items;                                       \
	     item && item < (list).items + (list).count; item++)

static inline void drop_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void drop_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

/* Initialise at the declaration; never mix with goto. */
#define AUTO(drop) __attribute__((cleanup(drop)))
#define AUTO_FD AUTO(drop_fd)
#define AUTO_FILE AUTO(drop_file)
