/*
 * The installer's payload as a tree of its own. PREFIX/lib is a libdir like any other, except that
 * it has no runtime. Its receipt and its lock stand for the whole prefix. Paths are absolute.
 */
#pragma once

#include "node/place/node_home.h"

/* `root` is where the tree's scripts look for oneAPI, and `runtime` is the one that fits there. */
MUST_CHECK bool prefix_tree_install(struct placement *run, const char *prefix,
				    struct tree_files payload, const char *root,
				    const struct oneapi *runtime);

MUST_CHECK bool prefix_tree_uninstall(struct placement *run, const char *prefix);

/* The payload as it is, with no receipt. */
MUST_CHECK bool prefix_tree_extract(struct placement *run, const char *directory,
				    struct tree_files payload);
