/* What a manifest may hold, and the one spelling of each value. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"

/* What a package's release number may be, as "2" or "1.el8". Both rpm and dpkg take it. */
#define PACKAGE_RELEASE_PATTERN "^([1-9][0-9]{0,8}(\\.[A-Za-z0-9]{1,20}){0,3})$"

/* Checks a parsed manifest and gives a copy in which "CUDA" is "cuda" and "2025.3.2" "2025.3". */
MUST_CHECK bool schema_clean(struct pool *pool, json_t *document, json_t **clean,
			     struct error *err);

/* "2025.3" from "2025.3", "2025.3.2" or "v2025.3"; NULL from anything else. */
const char *schema_oneapi_version(struct pool *pool, const char *text);
