/*
 * A channel is the part of a site that one .repo or .sources file leads to. Package managers take
 * the highest version and fail if it cannot be installed, so a client must not see builds that
 * need a newer system than its own. All of it lives in the pool.
 */
#pragma once

#include "lib/model/distribution.h"
#include "lib/model/listing.h"
#include "urpack/repo/index/needs.h"

struct channel {
	enum entry_kind kind; /* ENTRY_RPM, or ENTRY_DEB with the source packages */
	const char *distribution; /* "el8"; NULL for the main channel */
	const struct distribution *named; /* NULL for a name that urpack does not know */
	const char *file; /* for its clients: "oneapi-ur.repo", "oneapi-ur-deb12.sources" */
	struct system_needs known; /* what its clients have, by its name or else by its builds */
	struct entries entries; /* the served files that they see, in the order of publication */
};

struct channels LIST_OF(struct channel);

/*
 * For each kind that was ever published the main channel, and then one for each distribution that
 * an adapter was ever built for, oldest system first. A channel never goes, as its clients stay.
 */
struct channels channels_of(struct pool *pool, const struct listing *listing);
