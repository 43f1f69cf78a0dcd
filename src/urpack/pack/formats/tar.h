/* The adapter in a tree of its own, for those who may not write into oneAPI. */
#pragma once

#include "urpack/pack/formats/format.h"

/* All that a tree of this package can hold besides the adapter, for those who have no artifact. */
struct names tar_file_names(struct pool *pool, const char *package, const char *module);

/* The tree as a tar.gz, below one directory that has the package's name. */
format_writer tar_write;

/* The shell installer, which carries the tree. */
format_writer sh_write;
