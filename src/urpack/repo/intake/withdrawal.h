/* Marks files of a site's listing as no longer served. */
#pragma once

#include "lib/model/listing.h"

/* Each name is a file's, with or without its directories, or a package's for all of its files. */
MUST_CHECK bool withdrawal_apply(struct pool *pool, struct listing *listing, struct names names,
				 struct error *err);
