/* Fits a unified diff of intel/llvm, or of unified-runtime alone, to the trimmed source tree. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

struct patch_text {
	const char *kept; /* the part for files that the tree can have */
	const char *directory; /* below the tree: where that applies with -p1 */
	struct names left_out; /* the other files, such as tests */
};

/* Fails when nothing is kept. */
MUST_CHECK bool patch_text_read(struct pool *pool, struct bytes content, struct patch_text *text,
				struct error *err);
