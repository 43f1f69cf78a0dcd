/* oneapi-ur's own rpm and deb, and their version. Results live in the pool. */
#pragma once

#include "urpack/model/entry.h"
#include "urpack/pack/formats/format.h"
#include "urpack/pack/node_contents.h"

enum node_status {
	NODE_NEW,
	NODE_PUBLISHED, /* the site has these very bytes */
	NODE_SUPERSEDED /* the site has a build of this version that also runs on older systems */
};

/* For a dry run: the identity of the package that goes with the adapter, with '*' for its hash. */
struct package_identity node_package_pattern(struct pool *pool,
					     const struct package_identity *adapter);

/*
 * The package that goes with the adapter, in one format. Its version holds a hash of its bytes, so
 * two builds never give one name to different files.
 */
MUST_CHECK bool node_package_describe(struct pool *pool, const struct package *adapter,
				      const struct format *format, struct entries published,
				      struct package *package, enum node_status *status,
				      struct error *err);
