/* What a site already has of a package, by its listing. Results live in the pool. */
#pragma once

#include "lib/model/listing.h"
#include "urpack/pack/package.h"

/* A site that is yet to be made has published nothing. */
MUST_CHECK bool published_load(struct pool *pool, const char *site, struct entries *published,
			       struct error *err);

/* The lowest release, from the identity's own up, to which the site's clients would upgrade. */
const char *published_next_release(struct pool *pool, struct entries published,
				   const struct package_identity *id);

/* The releases that the identity's clients were offered, withdrawn ones too; newest first. */
struct release_records published_history(struct pool *pool, struct entries published,
					 const struct package_identity *id);

/* Whether the newest release in `history` can stand for a build with this fingerprint. */
bool published_is_current(struct entries published, struct release_records history,
			  const struct package_identity *id, const char *fingerprint);

/* Whether a file of this name was ever published for this release. */
bool published_has_file(struct entries published, const char *name, const char *release);
