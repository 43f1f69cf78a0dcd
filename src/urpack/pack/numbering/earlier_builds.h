/*
 * The builds of a package that lie in the output directory already. Only rpms, debs and wheels
 * count: people install those by a pattern such as dist/NAME*.rpm, which must not find two builds.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

#define SUPERSEDED_DIRECTORY "superseded"

/* The highest build number among the files that differ from `path` in that alone; else 0. */
unsigned long earlier_builds_highest_number(struct pool *pool, const char *path);

/* Whether writing `content` would give other bytes to a version that is there. */
bool earlier_builds_clash(struct pool *pool, const char *path, struct bytes content);

/*
 * Moves the package's other builds, with their debug packages, into SUPERSEDED_DIRECTORY. With
 * `keep_numbers`, those that differ from `path` in the build number alone stay.
 */
MUST_CHECK bool earlier_builds_move_aside(struct pool *pool, const char *path, bool keep_numbers,
					  struct error *err);
