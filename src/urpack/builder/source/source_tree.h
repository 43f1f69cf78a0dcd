/* The trimmed source tree, unified-runtime/ and xpti/, from a directory or an archive. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

/* A user's directory, seen as the parts that the build needs. */
struct source_directory {
	const char *runtime; /* the unified-runtime directory */
	const char *xpti; /* or NULL */
	struct names digests; /* of what would be copied */
};

/* Takes a checkout of intel/llvm or its unified-runtime directory, and only reads it. */
MUST_CHECK bool source_tree_locate(struct pool *pool, const char *path,
				   struct source_directory *found, struct error *err);

MUST_CHECK bool source_tree_copy(const struct source_directory *from, const char *tree,
				 struct error *err);

/* From an archive of either, with or without a top directory. */
MUST_CHECK bool source_tree_unpack(const char *archive, const char *tree, struct error *err);

/* Whether a tree can have this path, as "unified-runtime/CMakeLists.txt". */
bool source_tree_keeps(const char *path);

/* The same choice, as the lines of git's sparse-checkout file. */
const char *source_tree_sparse_patterns(struct pool *pool);
