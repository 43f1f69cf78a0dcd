/* `urpack install`: from a plan to an adapter in place with no package, and back. */
#pragma once

#include "node/doctor/diagnosis.h"
#include "urpack/builder/build.h"
#include "urpack/builder/selection.h"

/*
 * Narrows the selection to one runtime and its item. That is the active runtime, else the one that
 * setvars.sh would choose in the first root that has any. With `release_named`, the user has chosen
 * among the releases; with `root_named`, among the places.
 */
MUST_CHECK bool target_choose(struct pool *pool, bool release_named, bool root_named,
			      struct selection *selection, struct error *err);

/* Refuses, before anything is built, a directory that we cannot write or an adapter of pip's. */
MUST_CHECK bool target_check_access(struct pool *pool, const struct selection *selection,
				    const char *prefix, struct error *err);

/* The place that names this libdir to the installer. */
const char *target_place(struct pool *pool, const struct oneapi *oneapi);

struct install_options {
	const char *prefix; /* a tree of its own; NULL: beside the runtime */
	bool force;
	bool dry_run;
};

struct installation {
	struct built *built; /* NULL in a dry run */
	struct names messages; /* the installer's lines */
	const struct survey *survey; /* NULL then too, and where doctor has no checks */
	struct diagnosis diagnosis;
};

/* Builds the plan's adapter, places it for the plan's runtime, and has doctor examine that. */
MUST_CHECK bool install_adapter(struct pool *pool, const struct build_options *build,
				struct plan *plan, const struct install_options *options,
				struct installation *installation, struct error *err);

/* Each of the three may be NULL. */
struct uninstall_scope {
	const char *root; /* default: the active runtime, else the first that has such an adapter */
	const char *release;
	const struct backend *backend;
};

/* *messages gets a line for each adapter, or one that says that there was none. */
MUST_CHECK bool uninstall_adapters(struct pool *pool, const struct manifest *manifest,
				   struct uninstall_scope scope,
				   const struct install_options *options, struct names *messages,
				   struct error *err);
