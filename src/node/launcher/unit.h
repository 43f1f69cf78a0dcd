/*
 * The GPU code of one source file, as it lies in an object.
 *
 * icpx leaves a *bundle*: a section of bitcode for each target, which only its own link turns into
 * GPU code. The launcher leaves a COMDAT group. That holds the finished code, or else a reference
 * that fails any link but the launcher's. It also keeps the bitcode, which no linker copies into a
 * program, for a link that has to make the code again. Such a link starts with an empty group of
 * the same name, so that the linker drops the object's own.
 */
#pragma once

#include "lib/base/names.h"
#include "node/launcher/object.h"
#include "node/vendor/offload_bundle.h"

struct unit {
	const char *id; /* NULL for a bundle as icpx left it */
	struct bundle_entries bitcodes; /* none for an object of --offload-new-driver */
	bool finished;
	bool exports; /* it defines functions or variables that another file's kernels may use */
	struct names options; /* the invocation.device_link_options that it was finished with */
};

/* A partial link makes one object of several units. */
struct units {
	struct unit *items;
	size_t count;
	struct names replaced; /* the ids of units whose code an earlier device link has made */
	bool has_linked_images; /* icpx has made GPU code of some bundles, as with -fsycl-link */
};

/* They borrow the bitcode's data from the object. */
struct units units_in(struct pool *pool, const struct object *object);

/* For link-time optimisation icpx writes a bare bundle, which no other linker can read. */
struct units units_in_bundle(struct pool *pool, struct bytes file);

/* "sm_80", "gfx90a" or "spir64"; NULL for a target of another kind. */
const char *bitcode_arch(struct pool *pool, const struct bundle_entry *bitcode);

/*
 * Replaces the object's bundle, which `unit` describes, by a group. `images` is the output of
 * icpx -fsycl-link for a finished unit; one that has no code needs none, and may pass NULL.
 */
void unit_store(struct object *object, const struct unit *unit, const struct object *images);

/* Adds what tells the linker that this object replaces the unit's own code. */
void unit_replace(struct object *object, const char *id);

/* An object for icpx's device link: the unit as a bundle, with no code for the host. */
struct bytes unit_as_bundle(struct pool *pool, const struct unit *unit);
