/* urpack places nothing itself: it runs the shell installer. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

struct install_options {
	const char *prefix; /* a tree of its own; NULL: beside the runtime */
	bool force;
	bool dry_run;
};

/*
 * `command` starts the installer, and `place` may be NULL. What it says of its work is added to
 * *said; its warnings go to stderr, or into the error if it fails.
 */
MUST_CHECK bool installer_run(struct pool *pool, struct names command, const char *place,
			      const struct install_options *options, struct names *said,
			      struct error *err);
