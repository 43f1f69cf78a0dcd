/* Files of the source tree that are built into the program (ASSETS in the Makefile). */
#pragma once

#include "lib/base/pool.h"

struct asset {
	const char *path; /* from the top of the source tree */
	struct bytes content; /* a NUL follows */
};

/* Sorted by path, and ended by an entry without one. scripts/embed writes it. */
extern const struct asset assets[];

/* Asking for a file that was not built in is a bug, and aborts. */
const char *asset_text(const char *path);
