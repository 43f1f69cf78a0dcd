/* Generates the translation unit of the function mends, and what links it to the source. */
#pragma once

#include "lib/base/names.h"
#include "urpack/builder/mends/mend.h"

struct mend_file {
	const char *name; /* from the adapter's directory */
	const char *text;
};

struct mend_files LIST_OF(struct mend_file);

/* The public headers of a source. */
struct mend_api {
	const char *directory; /* as #include writes it: "" or "unified-runtime/" */
	const char *functions; /* the text of ur_api.h; NULL if the mends cannot use it */
	struct names tables;
};

struct mend_api mending_unit_read_api(struct pool *pool, const char *source_tree);

/* Our own C++ and what is generated for it, all below urpack/. */
struct mend_files mending_unit_files(struct pool *pool, struct mend_api api, struct mends mends);
