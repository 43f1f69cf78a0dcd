/* A oneAPI release, and the pins that say what its adapter is built from. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/model/cuda_calls.h"

/* A file to download. */
struct pin {
	const char *url; /* NULL: there is none */
	const char *sha256; /* NULL: known by its address alone */
	struct names mirrors;
};

struct pins LIST_OF(struct pin);

/* A user's own change to the source. Exactly one of `path` and `pin.url` is set. */
struct patch {
	const char *name; /* the file's name alone: all that is shown or recorded */
	const char *path; /* absolute: a relative one starts at the manifest's directory */
	struct pin pin; /* sha256 is always set in a manifest */
};

struct patches LIST_OF(struct patch);

/*
 * A function table's slots, a letter each: 'x' is filled, '-' is a slot that no loader fills, and
 * '+' is a function that only some loaders of the release have.
 */
struct slot_map {
	const char *table;
	const char *map;
};

struct slot_maps LIST_OF(struct slot_map);

/* NULL when the table is not among them. */
const char *slot_maps_find(struct slot_maps maps, const char *table);

/* Any string but `version` may be NULL. */
struct release {
	const char *version; /* "2025.3" */
	const char *tag;
	const char *commit;
	const char *git; /* a repository that has the commit */
	struct pin archive;
	const char *umf_version;
	const char *umf_soname;
	const char *umf_conda; /* a conda-forge match spec */
	struct pin umf;
	const char *cuda_oldest; /* "11.8" */
	const char *cuda_newest; /* a major version: "13" */
	struct names tables; /* sorted; "Adapter" stands for urGetAdapterProcAddrTable */
	struct slot_maps slots; /* the tables in which Intel's loader has slots of its own */
	const char *checked; /* gpu, built, pinned or tag */
	const char *stand_in; /* the source that `checked` was done with, if not the pinned one */
	const char *note;
	const char *unavailable; /* why it cannot be built, and what to use */
	struct patches patches; /* in the order to apply: the manifest's own, then the release's */
	struct names mends_off; /* likewise from both; the model does not know which names exist */
};

struct releases LIST_OF(struct release);

/* NULL when it is not among them. */
const struct release *releases_find(struct releases releases, const char *version);

/* The same for a version as a user wrote it, with an error that names those there are. */
MUST_CHECK bool releases_require(struct releases releases, const char *version,
				 const struct release **release, struct error *err);
