/* What a site knows of one published file. All of it lives in the pool. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"

enum entry_kind {
	ENTRY_RPM, /* binary, debug or source */
	ENTRY_DEB,
	ENTRY_DSC,
	ENTRY_INSTALLER,
	ENTRY_TAR, /* an adapter's tree, or a part of a Debian source package */
	ENTRY_WHEEL
};

struct entry {
	enum entry_kind kind;
	const char *path; /* from the top of the site: "packages/NAME" */
	const char *sha256;
	size_t size;
	bool withdrawn; /* no longer served; the entry keeps its name from being used again */
	bool withdrawn_alone; /* by its file name, so restoring its package does not restore it */

	/* Of a signed rpm: what it was before, and the fingerprints of what signed it. */
	const char *input_sha256;
	const char *key; /* the primary key */
	const char *signed_with; /* that or a subkey; a listing of format 1 does not say */

	/* Of an rpm, a deb, a dsc or a wheel, as its package manager spells them. */
	const char *name;
	const char *version; /* with epoch and release */
	const char *arch; /* of a wheel: its tags, as in py3-none-any */
	const char *control; /* of a deb or a dsc: its part of apt's index */
	const char *python; /* of a wheel: its Requires-Python, or NULL */

	/* From the provenance record of an adapter; NULL in any other file. */
	const char *backend;
	const char *oneapi;
	const char *machine; /* "x86_64" */
	const char *glibc; /* the program for nodes has this one too */
	const char *glibcxx;
	const char *driver;

	/* The release.json of a package of urpack's, by which a later build tells what changed. */
	json_t *release;

	/*
	 * Of a metapackage, such as oneapi-ur-cuda, which the site makes itself: the names
	 * of the packages that it requires, with a space between them. NULL in any other file.
	 */
	const char *brings;
	const char *keeps; /* likewise: the withdrawn adapters that it still recommends */

	/* Of oneapi-ur-release, which the site also makes: a digest of its files and scripts. */
	const char *carries;
};

struct entries LIST_OF(struct entry);

/* Whether each field is there and holds only what an index, an address and a command can take. */
MUST_CHECK bool entry_check(const struct entry *entry, struct error *err);

/* Whether the site made it: a metapackage, or oneapi-ur-release. */
bool entry_is_generated(const struct entry *entry);

/* A new reference. */
json_t *entry_to_json(const struct entry *entry);

/* The entry borrows the object's strings. */
MUST_CHECK bool entry_from_json(const json_t *object, struct entry *entry, struct error *err);

/* "el8" for an adapter of the version 2025.3-1.el8; NULL when its build number is plain. */
const char *entry_distribution(struct pool *pool, const struct entry *entry);
