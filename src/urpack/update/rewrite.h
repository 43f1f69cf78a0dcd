/* Writes a changed pin into the text of the user's manifest. */
#pragma once

#include "urpack/update/follow.h"

struct rewrite {
	const struct manifest *manifest; /* as it was loaded, before any change */
	const char *text;
	struct names notes; /* what was changed beside the pins themselves, as sentences */
};

/* It fails where the text that results would not load. */
MUST_CHECK bool rewrite_pin(struct pool *pool, struct rewrite *rewrite,
			    const struct pin_change *change, struct error *err);
