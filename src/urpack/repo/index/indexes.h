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
	const struct entry *copy_of; /* if set, the content is that package's */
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

	/* Written in this order, so each comes after all that it refers to. */
	struct index_files files;
};

struct indexes indexes_begin(struct pool *pool, const char *top, const struct listing *listing,
			     const struct signer *signer, time_t date);

/*
 * Adds the files that are signed, or that signed files name. None of them holds the site's address,
 * so a mirror copies them. `packages_parent`/packages holds the served rpms.
 */
MUST_CHECK bool indexes_add_signed(struct indexes *indexes, const char *packages_parent,
				   struct error *err);

/* Adds the rest, which a mirror makes for its own address. */
MUST_CHECK bool indexes_add_unsigned(struct indexes *indexes, const struct manifest *manifest,
				     struct error *err);

void indexes_add(struct indexes *indexes, const char *path, struct bytes content);

/*
 * simple/, easybuild/ and spack/ may also hold the publisher's own files. Ours have this line in a
 * comment, and no other file there is ever replaced or removed.
 */
#define SHARED_DIRECTORIES "^(simple|easybuild|spack)/"
const char *indexes_mark(struct pool *pool, const char *path);
bool indexes_is_marked(const char *top, const char *path);

/* The entry's path as part of an address. Some hosts read a plus sign as a space. */
const char *indexes_link(struct pool *pool, const struct entry *entry);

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
 * made from, and a set that is current is reused. A mirror copies the files of each set.
 */
struct index_set {
	const char *name;
	const char *inputs; /* a digest */
	size_t first_file;
};

/* `entries` and `settings` are all that it is made from, besides the keys. */
struct index_set reuse_begin(const struct indexes *indexes, const char *name,
			     struct entries entries, const char *settings);

/* If the site has the whole set, made from the same inputs, adds those files to the indexes. */
bool reuse_try(struct indexes *indexes, const struct index_set *set);

/* Notes the files that were added to the indexes since reuse_begin(). */
void reuse_note(const struct indexes *indexes, const struct index_set *set);

/* Each of these adds its part. One file of this directory defines each. */

MUST_CHECK bool dnf_add(struct indexes *indexes, const char *packages_parent, struct error *err);
MUST_CHECK bool apt_add(struct indexes *indexes, struct error *err);
MUST_CHECK bool simple_add(struct indexes *indexes, struct error *err);
/* easybuild/ and spack/. */
MUST_CHECK bool recipes_add(struct indexes *indexes, struct error *err);
/* SHA256SUMS and its signed copy. */
MUST_CHECK bool sums_add(struct indexes *indexes, struct error *err);
/* manifest.json. */
MUST_CHECK bool catalogue_add(struct indexes *indexes, struct error *err);
/* The manifest gives the compatibility table. */
MUST_CHECK bool page_add(struct indexes *indexes, const struct manifest *manifest,
			 struct error *err);

/* The .repo and .sources files, and oneapi-ur-release at an address that never changes. */
MUST_CHECK bool clients_add(struct indexes *indexes, struct error *err);

/* The content of the channel's .repo or .sources file. */
MUST_CHECK bool clients_settings(struct pool *pool, const struct listing *listing,
				 const struct channel *channel, const char **text,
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
