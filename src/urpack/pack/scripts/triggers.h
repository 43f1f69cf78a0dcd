/* The paths that a package's triggers watch. */
#pragma once

#include "lib/base/names.h"

/* Never empty, and made of letters, digits and "/._+-" alone, so no format needs to quote them. */
struct names triggers_paths(struct pool *pool, struct names roots, const char *release);
