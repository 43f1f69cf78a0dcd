#pragma once

#include "lib/base/pool.h"

/* Whether the text starts with a scheme, as in "https://". */
bool url_is(const char *text);

/* Without user, password, query and fragment: the only form that is shown or recorded. */
const char *url_public(struct pool *pool, const char *url);
