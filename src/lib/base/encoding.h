/* Text files that users write, such as manifests and the roots file. They are UTF-8. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/pool.h"

/* Gives the text without its byte order mark. Line ends stay as they are. */
MUST_CHECK bool encoding_decode(struct pool *pool, struct bytes raw, const char **text,
				struct error *err);
