/* Manifests and roots files, which Windows tools may have saved as UTF-16 or UTF-32. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/pool.h"

/* Gives UTF-8 with LF line ends and no byte order mark. 8-bit text passes through unchanged. */
MUST_CHECK bool encoding_decode(struct pool *pool, struct bytes raw, const char **text,
				struct error *err);
