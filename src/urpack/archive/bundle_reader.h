/* Looks into the archives that a package is made of, within the limits of limits.h. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/pool.h"

/*
 * Reads a tar, cpio or zip archive, compressed or not, to its end. *text is the first file whose
 * name, without a leading "./", matches the extended shell pattern; NULL when there is none.
 */
MUST_CHECK bool bundle_find_text(struct pool *pool, struct bytes archive, const char *pattern,
				 const char **text, struct error *err);

/* Where in a .deb its two tar archives are. */
MUST_CHECK bool bundle_split_deb(struct bytes deb, struct bytes *control, struct bytes *data,
				 struct error *err);

/* NULL when it is cut short. Not limited in size, so only for what urpack itself had made. */
const char *bundle_gunzip(struct pool *pool, struct bytes compressed);
