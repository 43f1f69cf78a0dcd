/* One state of a site's indexes, made whole in memory before any of it is written. */
#pragma once

#include "lib/base/template.h"
#include "lib/model/manifest.h"
#include "urpack/model/listing.h"
#include "urpack/repo/index/channel.h"
#include "urpack/repo/sign/signer.h"

struct index_file {
	const char *path; /* from the top of the site */
	struct bytes content;
};

struct index_files LIST_OF(struct index_file);

struct indexes {
	struct pool *pool;
	const char *top; /* of the site, as the last publish left it */
	const struct listing *listing;
	struct entries served;
	struct channels channels;
	const char *base_url; /* with no password, and no slash at its end */
	time_t date; /* now, or just after the last publish if this clock is behind that one */
	const struct signer *signer; /* NULL for an unsigned site */
	struct bytes public_keys; /* as text: every key that signs anything served */

	/* Written in this order, so each comes after all that it refers to. */
	struct index_files files;
	/* The files of repodata/ that are worthless apart. They are replaced in one step. */
	struct index_files repomd;
};

void indexes_add(struct indexes *indexes, const char *path, struct bytes content);

/*
 * simple/, easybuild/ and spack/ may also hold the publisher's own files. Ours have this line in a
 * comment, and no other file there is ever replaced or removed.
 */
const char *indexes_mark(struct pool *pool, const char *path);

/* The entry's path as part of an address. Some hosts read a plus sign as a space. */
const char *indexes_link(struct pool *pool, const struct entry *entry);

/* The date that the indexes in `top` carry, for a listing that does not say; 0 if there is none. */
time_t indexes_read_date(const char *top);

/* Fills src/urpack/repo/index/templates/NAME. The second adds the result as a file. */
MUST_CHECK bool indexes_fill(struct pool *pool, const char *name, template_escaper *escape,
			     const struct template_value *values, const char **filled,
			     struct error *err);
MUST_CHECK bool indexes_add_filled(struct indexes *indexes, const char *path, const char *name,
				   template_escaper *escape, const struct template_value *values,
				   struct error *err);

/*
 * Index files that are made together. They hold dates and signatures, so making them again changes
 * them, and every client and mirror would fetch them again. So the listing notes what each set was
 * made from, and a set that is current is reused.
 */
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

/* Each of these adds its part. One file of this directory defines each. */

/* `packages_parent`/packages holds the served rpms. */
MUST_CHECK bool dnf_add(struct indexes *indexes, const char *packages_parent, struct error *err);
MUST_CHECK bool apt_add(struct indexes *indexes, struct error *err);
MUST_CHECK bool simple_add(struct indexes *indexes, struct error *err);
/* easybuild/ and spack/. */
MUST_CHECK bool recipes_add(struct indexes *indexes, struct error *err);
/* SHA256SUMS and manifest.json. */
MUST_CHECK bool catalogue_add(struct indexes *indexes, struct error *err);
/* The manifest gives the compatibility table. */
MUST_CHECK bool page_add(struct indexes *indexes, const struct manifest *manifest,
			 struct error *err);

/* What EasyBuild and Spack call an adapter's tar, and the paths of its recipes in the site. */
struct recipe_names {
	const char *package; /* "oneapi-ur-cuda" */
	const char *version; /* "2025.3-1" */
	const char *easyconfig;
	const char *spack_repository;
	const char *spack_package;
};

bool recipes_cover(const struct entry *entry);
struct recipe_names recipes_name(const struct indexes *indexes, const struct entry *tar);

/* Warns of clients left without an adapter. The entries from `first_new` on are this publish's. */
void gaps_warn(const struct indexes *indexes, size_t first_new);
