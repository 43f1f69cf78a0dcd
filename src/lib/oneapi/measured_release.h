#pragma once

#include "lib/model/release.h"
#include "lib/oneapi/search.h"

/* The row of an installed release that the manifest lacks: its tables and its UMF, and no source.
 */
struct release measured_release(struct pool *pool, const struct oneapi *oneapi);
