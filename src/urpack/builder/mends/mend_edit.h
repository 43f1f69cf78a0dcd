/* Makes a mend's edits in memory. Every line of upstream's keeps its number. */
#pragma once

#include "lib/base/error.h"
#include "urpack/builder/mends/mend.h"

/* A file of upstream's, as the edits so far have left it. */
struct edited_file {
	const char *name; /* from the adapter's directory */
	const char *text;
	struct names includes;
	struct names editors; /* the names of the mends that changed it */
};

/* Changes the file, or fails with the difference between the source and what the step expects. */
MUST_CHECK bool mend_edit(struct pool *pool, const struct mend_step *step, struct edited_file *file,
			  struct error *err);

/* What the compiler gets. */
const char *mend_edit_result(struct pool *pool, const struct edited_file *file);
