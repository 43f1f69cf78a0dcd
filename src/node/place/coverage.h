/* Which of the installed oneAPI releases have their adapters, from this package or any other. */
#pragma once

#include "node/place/libdir.h"

struct missing_adapter {
	const char *package; /* that would serve it */
	const char *runtime; /* "oneAPI 2026.0 in LIBDIR" */
};

/* It lives in the run's pool. */
struct release_coverage {
	unsigned runtimes; /* of any release */
	unsigned adapters; /* that those have, of the backends whose packages are installed */
	struct LIST_OF(struct missing_adapter) missing; /* apart from this package's own */
	struct names problems; /* the lines about libdirs that could not be read */
};

struct release_coverage coverage_survey(const struct placement *run, struct names roots);

/* Names the packages to install, in one line. With `also_sync`, it names those to sync too. */
void coverage_report(const struct placement *run, const struct release_coverage *coverage,
		     bool also_sync);

/* A transaction runs the hooks of every adapter package, so only the last by name reports. */
bool coverage_is_ours_to_report(const struct placement *run);
