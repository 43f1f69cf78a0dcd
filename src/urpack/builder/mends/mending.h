/* Chooses the backend's mends that a source needs, and applies them to a copy of it. */
#pragma once

#include "urpack/builder/mends/mend_edit.h"
#include "urpack/builder/mends/mending_unit.h"
#include "urpack/model/artifact.h"

/* In place of a mend's name: every one. */
#define MENDING_ALL "all"

struct edited_files LIST_OF(struct edited_file);

struct mending {
	const struct backend *backend;
	struct names wanted; /* as mending_wanted() gives them */
	struct mends chosen; /* each with only the steps that this source takes */
	struct edited_files edited;
	struct mend_files files; /* all that is written into the copy */
	struct names off; /* those of the backend that the user turned off */
	struct dropped_mends dropped;
	struct lacking_mends lacking;
};

/* Each name must be a mend's, of any backend: one manifest serves them all. */
MUST_CHECK bool mending_check_names(struct pool *pool, struct names off, struct error *err);

/* The name of a mend that was withdrawn, or folded into another, turns nothing off. */
void mending_warn_of_former_names(struct pool *pool, struct names off);

/* The names of the backend's mends that are not turned off. */
struct names mending_wanted(struct pool *pool, const struct backend *backend, struct names off);

/* Only reads the tree. A mend is chosen with all of its steps, or not at all. */
struct mending mending_choose(struct pool *pool, const struct backend *backend, struct names off,
			      const char *source_tree);

/* Fails if a wanted mend of results is lacking. Warns of any other that the user did not name. */
MUST_CHECK bool mending_enforce(const struct mending *mending, const char *release,
				struct error *err);

/* The mend whose own code is named last in a compiler's log, or NULL. */
const char *mending_culprit(struct pool *pool, const struct mending *mending, const char *log);

/* The mends that edited the file which a compiler's error names. */
struct names mending_editors(struct pool *pool, const struct mending *mending, const char *line);

/* The line of lib/model/build_record.h for the library. */
const char *mending_build_record(struct pool *pool, const struct mending *mending);

/* All of the chosen mends that decides the library's bytes. */
struct names mending_fingerprint(struct pool *pool, const struct mending *mending);

MUST_CHECK bool mending_apply(struct pool *pool, const struct mending *mending, const char *copy,
			      struct error *err);

void mending_record(struct pool *pool, const struct mending *mending, struct artifact *artifact);
