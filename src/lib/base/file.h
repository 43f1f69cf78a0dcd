/* Reading whole files, and replacing them so that nobody ever sees half of one. */
#pragma once

#include <sys/types.h>

#include "lib/base/error.h"
#include "lib/base/pool.h"

/* Reads a file or a pipe of at most `limit` bytes. A NUL follows the data. */
MUST_CHECK bool file_read(struct pool *pool, const char *path, size_t limit, struct bytes *content,
			  struct error *err);

/* For probes: the text of a regular file of up to 16 MiB, or NULL. */
const char *file_text(struct pool *pool, const char *path);

/* Maps a regular file until the pool is released. For a look at a large file; no NUL follows. */
MUST_CHECK bool file_map(struct pool *pool, const char *path, struct bytes *content,
			 struct error *err);

/* The same for what open() has just returned, even -1. `path` is only for messages. */
MUST_CHECK bool file_map_descriptor(struct pool *pool, int fd, const char *path,
				    struct bytes *content, struct error *err);

/* Writes all of `content` to `fd`; on failure errno says why. */
MUST_CHECK bool file_write_all(int fd, struct bytes content);

/* A plain write, parents included, for a file in a directory that nobody else reads yet. */
MUST_CHECK bool file_write(const char *path, mode_t mode, struct bytes content, struct error *err);

/*
 * Readers of `path` see the old file or the whole new one, even after a crash. The draft is
 * ".NAME.part" beside it: writers take turns on it, and one that was left behind is reused.
 */
MUST_CHECK bool file_publish(const char *path, mode_t mode, struct bytes content,
			     struct error *err);

/* Whether `path` still names the open file. A lock on one that was removed keeps nobody out. */
bool file_is_at(int fd, const char *path);

/* Waits for an exclusive lock on `path`, creating it. Closing *fd releases the lock. */
MUST_CHECK bool file_lock(const char *path, int *fd, struct error *err);
