/* Gives a package its release number, from what a site already has. Results live in the pool. */
#pragma once

#include "urpack/model/listing.h"
#include "urpack/pack/package.h"

/* A site that is yet to be made has published nothing. */
MUST_CHECK bool numbering_load_site(struct pool *pool, const char *site, struct entries *published,
				    struct error *err);

/* The lowest release, from the identity's own up, to which the site's clients would upgrade. */
const char *numbering_next_release(struct pool *pool, struct entries published,
				   const struct package_identity *id);

/* Gives the identity the build number `lowest`, unless it has a higher one. */
void numbering_raise(struct pool *pool, struct package_identity *id, unsigned long lowest);

/*
 * Sets its build number, changelog and time. True when the site has published that build. Any other
 * gets a number from `lowest` up.
 */
bool numbering_choose_release(struct pool *pool, struct entries published, unsigned long lowest,
			      struct package *package);

/* Whether a file of this name was ever published for this release. */
bool numbering_site_has_file(struct entries published, const char *name, const char *release);
