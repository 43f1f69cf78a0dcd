/*
 * Which files of a libdir are ours. Whoever can write the libdir can write the receipt, so the
 * receipt counts only for adapter files in that very directory whose hash it gives.
 */
#pragma once

#include "node/place/libdir.h"

/* All of it lives in the libdir's pool. */
struct ownership {
	const struct libdir *libdir;
	struct receipt found; /* its package is NULL where there is no receipt */
	struct receipt_files claims;
	/* The adapter that belongs here: the run's own, unless a newer build is to stay. */
	struct receipt wanted;
};

/* False where that backend has no receipt that can be understood. */
bool ownership_read_receipt(const struct libdir *libdir, const struct backend *backend,
			    struct receipt *receipt);

/* A receipt that cannot be understood is a failure, unless the run is forced. */
struct ownership ownership_read(const struct libdir *libdir);

/* The name under which --force keeps a foreign file. */
const char *ownership_aside_name(const struct libdir *libdir, const char *name);

bool ownership_claims(const struct ownership *ownership, const char *name);

/* The hash of the file, if it is one of ours or a damaged copy of one; else NULL. */
const char *ownership_hash(const struct ownership *ownership, const char *name);

/* Whether a name is free, or holds a file of ours or a link such as we make. */
bool ownership_may_replace(const struct ownership *ownership, const char *name);

/* Whether a later build of this package is there and intact. --force overrides that. */
bool ownership_has_newer_build(const struct ownership *ownership);

/* The name of the wheel whose adapter is there, or NULL. */
const char *ownership_wheel(const struct ownership *ownership);
