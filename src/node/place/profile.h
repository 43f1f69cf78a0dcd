/*
 * What the placement program knows of its adapter and its package. urpack writes this as text into
 * the program's own file, so a copy of the program needs no other file, and no /proc to find one.
 */
#pragma once

#include "lib/model/arch.h"
#include "lib/model/receipt.h"

/* The room for that text starts with this mark in the program as it was compiled. */
#define PROFILE_MARK "urpack has not yet written a profile here"

enum {
	PROFILE_ROOM = 32768
};

struct profile {
	struct receipt receipt; /* as this package writes it */
	const struct backend *backend;
	const struct arch *arch;
	const char *stem; /* how the names of the site's packages start: "oneapi-ur" */
	struct names roots; /* the manifest's */
	struct names unavailable; /* the releases for which no package can be made */
	struct names tables;
	bool guarded;
	/* For an adapter with no guard: as in struct artifact, and whether its slots were compared.
	 */
	const char *loader_maker;
	bool verified;
	const char *umf_soname; /* NULL for an adapter that does not use UMF */
	const char *umf_version; /* or NULL */
	const char *glibc; /* the oldest that the adapter runs with, or NULL */
	struct names tree_files; /* what the installer's tree holds besides the adapter */
};

/* Lines of KEY=VALUE. No string may hold a line break. */
const char *profile_text(struct pool *pool, const struct profile *profile);

MUST_CHECK bool profile_read(struct pool *pool, const char *text, struct profile *profile);
