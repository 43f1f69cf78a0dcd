/* What a source rpm and a Debian source package share. Results live in the pool. */
#pragma once

#include "urpack/builder/backend/builder.h"
#include "urpack/pack/package.h"

/* A gzipped tar of the artifact's source directory, as NAME-VERSION/source. */
MUST_CHECK bool source_tarball(struct pool *pool, const struct package *package,
			       struct bytes *tarball, struct error *err);

/* A manifest that makes this package again, whatever the built-in one says by then. */
const char *source_manifest(struct pool *pool, const struct package *package);

/* The packages that a rebuild needs, under the names of each family. */
struct sdk_packages source_build_requires(struct pool *pool, const struct package *package);

/* As --layout spells it. */
const char *source_layout(const struct package *package);
