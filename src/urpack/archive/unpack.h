/* Takes some of the files out of a tar, zip or .deb archive that may be untrusted. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/pool.h"

#define UNPACK_SCANNED_SIZE_LIMIT (16LL << 30)
#define UNPACK_KEPT_SIZE_LIMIT (1LL << 30)
enum {
	UNPACK_SCANNED_ENTRY_LIMIT = 2000000,
	UNPACK_KEPT_ENTRY_LIMIT = 50000
};

/*
 * Gives the relative path under which an entry is kept, or NULL to skip it. `name` is relative
 * and has no "." or ".." in it. The pool lasts for this one entry.
 */
typedef const char *unpack_chooser(struct pool *pool, const char *name, void *data);

/*
 * `directory` is private to the caller, who removes it after a failure. An entry that would leave
 * it, by its path or as a link, is an error. Files get mode 0644 or 0755.
 */
MUST_CHECK bool unpack_archive(const char *path, const char *directory, unpack_chooser *choose,
			       void *data, struct error *err);
