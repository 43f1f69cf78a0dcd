/* The copyright file that a deb and a Debian source package share. */
#pragma once

#include "lib/base/text.h"
#include "urpack/pack/package.h"

MUST_CHECK bool debian_copyright(struct pool *pool, const struct package *package,
				 const char **copyright, struct error *err);
