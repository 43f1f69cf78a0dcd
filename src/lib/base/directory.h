/* Making, walking and removing directory trees. No walk follows a link. */
#pragma once

#include <sys/stat.h>

#include "lib/base/error.h"
#include "lib/base/names.h"

/* Like mkdir -p. */
MUST_CHECK bool directory_create(const char *path, struct error *err);

/* A new directory in $TMPDIR, named after `purpose`. */
MUST_CHECK bool directory_private(struct pool *pool, const char *purpose, const char **path,
				  struct error *err);

/* The same, but it is removed when the pool is released. */
MUST_CHECK bool directory_temporary(struct pool *pool, const char *purpose, const char **path,
				    struct error *err);

/* Like rm -rf: a path that does not exist is no error. */
MUST_CHECK bool directory_remove(const char *path, struct error *err);

/* Makes the renames in a directory survive a crash. */
MUST_CHECK bool directory_sync(const char *path, struct error *err);

/* The names in a directory, sorted, without "." and "..". */
MUST_CHECK bool directory_list(struct pool *pool, const char *path, struct names *names,
			       struct error *err);

struct directory_entry {
	const char *path;
	const char *relative; /* to the top of the walk */
	struct stat info;
};

/* The entry's strings hold until it returns. */
typedef bool directory_visitor(const struct directory_entry *entry, void *data, struct error *err);

/* Visits all below `top` in sorted order, a directory before its contents; ".git" is skipped. */
MUST_CHECK bool directory_walk(const char *top, directory_visitor *visit, void *data,
			       struct error *err);

/* False leaves an entry out, and with a directory all that is in it. NULL keeps everything. */
typedef bool directory_filter(const struct directory_entry *entry);

MUST_CHECK bool directory_walk_some(const char *top, directory_filter *keep,
				    directory_visitor *visit, void *data, struct error *err);
