/* The package's software bill of materials, as SPDX 2.3 JSON. */
#pragma once

#include "urpack/pack/package.h"

const char *sbom_write(struct pool *pool, const struct package *package);
