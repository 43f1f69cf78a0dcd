/* The receipt beside a placed adapter says whose it is. docs/internals/placement.md has the keys.
 */
#pragma once

#include "lib/model/backend.h"

/* A word that is safe in a command that root is told to run. */
#define RECEIPT_WORD "[A-Za-z0-9][-A-Za-z0-9.+_~]{0,199}"

enum {
	/* A damaged copy of an adapter is recognised by this many bytes, which hold its build id.
	 */
	RECEIPT_START_SIZE = 1024,
	RECEIPT_SIZE_LIMIT = 8192
};

enum receipt_placer {
	RECEIPT_BY_HOOK, /* a package's hook, or its sync command */
	RECEIPT_BY_INSTALLER,
	RECEIPT_BY_OWNING_PACKAGE
};

struct receipt_file {
	const char *name;
	const char *sha256;
};

struct receipt_files LIST_OF(struct receipt_file);

/* Once read, each string matches RECEIPT_WORD or is NULL. */
struct receipt {
	const char *package;
	const char *version; /* the package's, in full; NULL before urpack 0.3.0 */
	enum receipt_placer placed_by;
	const char *oneapi_version;
	const char *file_name;
	const char *sha256;
	const char *start_sha256; /* of the first RECEIPT_START_SIZE bytes; may be NULL */
	bool unified; /* the links of the unified layout were made for this adapter */
	struct receipt_files previous; /* adapters that an unfinished upgrade has yet to replace */
};

/* ".oneapi-ur-cuda.receipt" */
const char *receipt_file_name(struct pool *pool, const struct backend *backend);

const char *receipt_start_sha256(struct pool *pool, struct bytes adapter);

/* "package", "installer" or "owning-package" */
const char *receipt_placer_name(enum receipt_placer placer);

/* False for NULL, for a damaged receipt and for one of a later format. */
bool receipt_read(struct pool *pool, const char *text, struct receipt *receipt);

/* Every string must be one word. Only those that are marked above may be NULL. */
const char *receipt_text(struct pool *pool, const struct receipt *receipt);
