/*
 * Indexes hold dates and signatures, so making one again changes it, and every client and mirror
 * fetches it again. The listing notes what each was made from, and one that is current is kept.
 */
#pragma once

#include "urpack/repo/index/indexes.h"

/* Index files that are made together. */
struct index_set {
	const char *name;
	const char *inputs; /* a digest */
	size_t first_file;
	size_t first_repomd;
};

/* `entries` and `settings` are all that it is made from, besides the address and the keys. */
struct index_set reuse_begin(const struct indexes *indexes, const char *name,
			     struct entries entries, const char *settings);

/* If the site has the whole set, made from the same inputs, adds those files to the indexes. */
bool reuse_try(struct indexes *indexes, const struct index_set *set);

/* Notes the files that were added to the indexes since reuse_begin(). */
void reuse_note(const struct indexes *indexes, const struct index_set *set);
