/* A package's changelog, as each format writes it. */
#pragma once

#include "urpack/archive/rpm_file.h"
#include "urpack/pack/package.h"

void changelog_for_rpm(const struct package *package, struct rpm_file *file);

/* What follows %changelog. */
MUST_CHECK bool changelog_for_spec(struct pool *pool, const struct package *package,
				   const char **text, struct error *err);

const char *changelog_for_debian(struct pool *pool, const struct package *package);
