/* Names the licence of a package, and claims no more than its text shows. */
#pragma once

#include "lib/base/pool.h"

struct licence {
	const char *text;
	const char *library; /* an SPDX identifier; "LicenseRef-..." where SPDX has none */
	const char *package; /* an SPDX expression, which also covers urpack's scripts */
};

/* `content` is the library's licence file; empty when it is not known. */
struct licence licence_describe(struct pool *pool, struct bytes content);
