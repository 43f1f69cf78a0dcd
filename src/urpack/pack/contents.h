/* What an rpm or a deb installs. Directories are listed only where the package owns them. */
#pragma once

#include "urpack/pack/package.h"
#include "urpack/pack/scripts/scripts.h"

struct contents {
	const char *name;
	const char *summary;
	const char *description;
	struct members members; /* without the licence and documents, where each family differs */
	const struct scripts *scripts; /* NULL for a package without any */
};

/* A shared library is executable in an rpm, and not in a deb. */
enum library_mode {
	LIBRARY_MODE_RPM = 0755,
	LIBRARY_MODE_DEB = 0644
};

MUST_CHECK bool contents_of_adapter(struct pool *pool, const struct package *package,
				    enum library_mode mode, struct contents *contents,
				    struct error *err);

/* `suffix` is the family's word for such a package. */
MUST_CHECK bool contents_of_debug(struct pool *pool, const struct package *package,
				  const char *suffix, struct contents *contents, struct error *err);
