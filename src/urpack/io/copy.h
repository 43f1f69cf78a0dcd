#pragma once

#include "lib/base/directory.h"

/* Copies what a walk sees: directories, files (0644 or 0755) and links. */
MUST_CHECK bool copy_tree(const char *from, const char *to, directory_filter *keep,
			  struct error *err);
