/* One run of placement: what it places, how it was asked to, and where its messages go. */
#pragma once

#include "node/place/profile.h"

struct placement {
	struct pool *pool;
	const struct profile *profile;
	struct bytes payload; /* the adapter; empty where it is missing or not needed */
	const char *payload_sha256; /* NULL until placement_payload_is_intact() has run */
	const char *system_root; /* the image that stands for /, or NULL; see host/sysroot.h */
	bool named_roots; /* the roots were given with --oneapi-root */
	bool force;
	bool dry_run;
	bool quiet; /* report only changes and problems */
	bool in_hook; /* a package manager started this run */
	bool ignores_other_releases; /* their runtimes are not reported as skipped */
	/* Where these are set, they collect the lines that would go to stdout and to stderr. */
	struct names *results;
	struct names *problems;
};

/* Each gives one line that starts with the package's name. */
PRINTF(2, 3)
void placement_say(const struct placement *run, const char *format, ...);

PRINTF(2, 3)
void placement_warn(const struct placement *run, const char *format, ...);

/* Always false, for `return placement_fail(...)`. */
#define placement_fail(...) (placement_warn(__VA_ARGS__), error_false())

bool placement_payload_is_intact(struct placement *run);

/* The lines of the roots file. It warns of what it ignored, and is false if that was all of it. */
bool placement_listed_roots(const struct placement *run, struct names *roots);
