/* oneapi-ur, the small program for nodes, as it was compiled. */
#pragma once

#include "lib/base/pool.h"

#define NODE_PROGRAM "oneapi-ur"

/* The one library that it needs beyond glibc travels with it. src/node/link.flags says where. */
#define NODE_LIBRARY "libjansson.so.4"

struct node_program {
	struct bytes program;
	struct bytes library;
};
