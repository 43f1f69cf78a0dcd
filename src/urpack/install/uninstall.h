/* Takes out what the installer placed. Its receipt tells all that is needed, so nothing is built.
 */
#pragma once

#include "lib/model/manifest.h"
#include "urpack/install/installer_run.h"

/* Each of the three may be NULL. */
struct uninstall_scope {
	const char *root; /* default: the active runtime, else the first that has such an adapter */
	const char *release;
	const struct backend *backend;
};

/* *said gets a line for each adapter, or one that says that there was none. */
MUST_CHECK bool uninstall_adapters(struct pool *pool, const struct manifest *manifest,
				   struct uninstall_scope scope,
				   const struct install_options *options, struct names *said,
				   struct error *err);
