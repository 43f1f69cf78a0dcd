/* The adapter in a tree of its own, for those who may not write into oneAPI. */
#pragma once

#include "urpack/pack/formats/format.h"

/* The tree's files: lib/, the documents, the modulefiles and env.sh, each after what it needs. */
MUST_CHECK bool tar_members(struct pool *pool, const struct package *package,
			    struct members *members, struct error *err);

/* All that a tree of this package can hold besides the adapter, for those who have no artifact. */
struct names tar_file_names(struct pool *pool, const char *package, const char *module);

/* "oneapi-ur-cuda/2025.3" */
const char *tar_module_name(struct pool *pool, const struct package *package);

/* The tree as a tar.gz, below one directory that has the package's name. */
format_writer tar_write;
