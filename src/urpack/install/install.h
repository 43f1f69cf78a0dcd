/* From a plan to an adapter in place, with no package. */
#pragma once

#include "node/doctor/diagnosis.h"
#include "urpack/builder/build.h"
#include "urpack/install/installer_run.h"

struct installation {
	struct built *built; /* NULL in a dry run */
	struct names said; /* the installer's lines */
	const struct survey
		*survey; /* NULL then too, and for a backend that doctor cannot examine */
	struct diagnosis diagnosis;
};

/* Builds the plan's adapter, places it for the plan's runtime, and has doctor examine that. */
MUST_CHECK bool install_adapter(struct pool *pool, const struct build_options *build,
				struct plan *plan, const struct install_options *options,
				struct installation *installation, struct error *err);
