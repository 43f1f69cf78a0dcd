/* The indexes of dnf and zypper, made by createrepo_c, checked and signed. */
#pragma once

#include "urpack/repo/index/indexes.h"

struct repodata {
	struct index_files indexes; /* named after their hashes */
	struct index_files repomd; /* repomd.xml first, then its signature and the keys */
};

/*
 * Of `rpms`, which lie below the private directory `top` as they do in the site. With a
 * `package_url`, the index gives it as the place of each package.
 */
MUST_CHECK bool repodata_make(const struct indexes *indexes, struct entries rpms, const char *top,
			      const char *package_url, struct repodata *made, struct error *err);
