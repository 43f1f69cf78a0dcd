/* The one description of a package that every writer works from. All of it lives in the pool. */
#pragma once

#include "lib/model/node_program.h"
#include "lib/model/receipt.h"
#include "urpack/archive/bundle.h"
#include "urpack/model/artifact.h"
#include "urpack/pack/numbering/record.h"

enum package_kind {
	PACKAGE_ADAPTER,
	PACKAGE_DEBUG, /* made only for an artifact with debug symbols */
	PACKAGE_SOURCE, /* only for one with a source directory */
	PACKAGE_NODE /* oneapi-ur, which has no artifact */
};

enum package_layout {
	LAYOUT_HOOKS,
	LAYOUT_OWNED
};

/* It claims no more than its text shows. */
struct licence {
	const char *text;
	const char *library; /* an SPDX identifier; "LicenseRef-..." where SPDX has none */
	const char *package; /* an SPDX expression, which also covers urpack's scripts */
};

/* Zero is the default of each. */
struct package_options {
	const char *release; /* in place of the item's own */
	enum package_layout layout;
	enum compression compression;
	const time_t *epoch; /* SOURCE_DATE_EPOCH */
	const struct node_program *node_program; /* NULL: it is left out */
	const char *enclosing_rpm; /* the package whose spec runs urpack, or NULL */
	const char *enclosing_version; /* that package's, or NULL */
};

/* All that a file name is made of, and so all that a dry run must know. */
struct package_identity {
	const char *name; /* "oneapi-ur-cuda-2025.3" */
	const char *stem; /* "oneapi-ur-cuda" */
	const char *oneapi_version; /* "2025.3" */
	const char *version; /* "2025.3.urpack0.3.0", or "2025.3~rc1.urpack0.3.0" */
	const char *release; /* "1", or "1.el8" */
	const struct arch *arch;
};

struct package {
	struct package_identity id;
	struct package_options options;
	const struct package_settings *settings;
	const struct artifact *artifact;
	const char *summary;
	const char *description; /* short lines, with no newline at the end */
	const char *url; /* or NULL */
	struct licence licence;
	const char *provenance; /* JSON */
	struct release_records changelog; /* this release, then the earlier ones */
	time_t time; /* of its files */
	bool omits_record;
};

/* `release` may be NULL, for the item's own. */
struct package_identity package_identify(struct pool *pool, const struct package_settings *settings,
					 struct item item, const struct arch *arch,
					 const char *release);

/* All but the changelog and the time, which package_set_changelog() adds. */
MUST_CHECK bool package_describe(struct pool *pool, const struct package_settings *settings,
				 const struct artifact *artifact, struct package_options options,
				 struct package *package, struct error *err);

/* The package becomes the release that comes first in `changelog`. */
void package_set_changelog(struct package *package, struct release_records changelog);

/* ".el8" of "1.el8"; "" of "1". */
const char *package_distribution(const char *release);

/* "2025.3.urpack0.3.0-1" */
const char *package_full_version(struct pool *pool, const struct package *package);

/* The receipt that lies beside the package's adapter once that is in place. */
struct receipt package_receipt(struct pool *pool, const struct package *package,
			       enum receipt_placer placer);
