/* The Linux distributions in use on clusters, and whether a library runs on them. */
#pragma once

#include "lib/base/names.h"

struct distribution {
	const char *name; /* "RHEL 8" */
	const char *id; /* "rhel8": for an address or a file name */
	const char *manager; /* "dnf", "zypper" or "apt" */
	const char *glibc; /* the newest GLIBC_ version that it has */
	const char *glibcxx; /* the newest GLIBCXX_ version that it has */
};

/* Oldest glibc first. */
extern const struct distribution_list {
	const struct distribution *items;
	size_t count;
} distributions;

/* Whether it meets a library's floors. A NULL floor asks for nothing. */
bool distribution_runs(const struct distribution *distribution, const char *glibc,
		       const char *glibcxx);

/* The names of those that do not meet them. */
struct names distributions_left_out(struct pool *pool, const char *glibc, const char *glibcxx);
