/* What a manifest may hold, and the one spelling of each value. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"

/* What a package's release number may be, as "2" or "1.el8". Both rpm and dpkg take it. */
#define PACKAGE_RELEASE_PATTERN "^([1-9][0-9]{0,8}(\\.[A-Za-z0-9]{1,20}){0,3})$"

/* Parses and checks a file. In *clean, which goes with the pool, "CUDA" is "cuda" and so on. */
MUST_CHECK bool schema_read(struct pool *pool, struct bytes content, json_t **clean,
			    struct error *err);

/* "2025.3" from "2025.3", "2025.3.2" or "v2025.3"; NULL from anything else. */
const char *schema_oneapi_version(struct pool *pool, const char *text);
