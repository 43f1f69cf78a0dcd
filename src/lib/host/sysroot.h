/*
 * Paths of a system that is mounted below a directory, as an image is while it is built. An
 * "inside" path is spelt as that system sees it, and an "outside" path as this machine does. A
 * `root` of NULL is this machine.
 */
#pragma once

#include "lib/base/names.h"

/* The inside path with every link followed as that system would; NULL when nothing is there. */
const char *sysroot_real(struct pool *pool, const char *root, const char *inside);

/* The name to open it by; NULL when nothing is there. */
const char *sysroot_outside(struct pool *pool, const char *root, const char *inside);

/* The inside spelling of one of our own paths; NULL when it does not lie below `root`. */
const char *sysroot_inside(const char *root, const char *outside);

/* Whether it is a regular file, and its text, as path_is_file() and file_text() give them. */
bool sysroot_is_file(const char *root, const char *inside);
const char *sysroot_text(struct pool *pool, const char *root, const char *inside);

/* Like path_glob(), from and to inside paths. */
struct names sysroot_glob(struct pool *pool, const char *root, const char *directory,
			  const char *pattern);
