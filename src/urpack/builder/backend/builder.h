/*
 * What a backend knows of building and packaging its adapter. A builder looks at this machine and
 * describes downloads; src/urpack/builder carries them out.
 *
 * The files in the backend's recipe/ directory join those of src/urpack/builder/compile/recipe. One
 * of them is backend.cmake, which holds the backend's CMake settings.
 */
#pragma once

#include "lib/host/system.h"
#include "lib/oneapi/search.h"
#include "urpack/model/artifact.h"

/* In place of a directory: take what the manifest pins, whatever this machine has. */
#define SDK_PINNED "pinned"

/* A file or directory, and the name that the build knows it by. */
struct sdk_part {
	const char *name; /* "include/cuda.h" */
	const char *path;
};

/* The headers and libraries that an adapter is compiled against: its vendor's, or UMF's. */
struct sdk {
	const char *root; /* NULL: not found, or still to be downloaded */
	const char *version; /* may be NULL */
	struct LIST_OF(struct sdk_part) parts;
	struct names libraries; /* the paths of the parts in lib/ */
	bool system_headers; /* its headers lie loose in /usr/include */
	bool can_trace; /* it has the headers that --tracing needs */
};

/* The first part of a name stays. */
void sdk_add_header(struct pool *pool, struct sdk *sdk, const char *directory, const char *name);
void sdk_add_library(struct pool *pool, struct sdk *sdk, const char *name, const char *path);

/* In any of the prefix's usual library directories; NULL when it is in none. */
const char *sdk_find_library(struct pool *pool, const char *prefix, const char *name);

/* An SDK that is one library and some directories of headers. */
struct sdk_shape {
	const char *library;
	const char *marker; /* a header, below include/ */
	const char *directories[3]; /* below include/; ends with NULL */
};

/* From the first of `roots` that has it; a root may be NULL. False when none has. */
bool sdk_find(struct pool *pool, const struct sdk_shape *shape, const char *const *roots,
	      size_t count, struct sdk *sdk);

enum tracing {
	TRACING_AUTO,
	TRACING_ON,
	TRACING_OFF
};

struct sdk_request {
	const struct manifest *manifest;
	const struct release *release;
	const struct oneapi *oneapi; /* the release's installed runtime, or NULL */
	const char *named_sdk; /* a directory, SDK_PINNED, or NULL for the builder's own choice */
	bool conda; /* the portable toolchain */
	enum tracing tracing;
};

/* What makes a prefix with include/ and lib/: packages of conda-forge, or else archives. */
struct sdk_download {
	const char *what; /* "the pinned CUDA 12.2"; NULL when there is nothing to download */
	struct names conda; /* match specs */
	struct pins archives;
	const char *kind; /* of the archives' cache entry */
	const char *kept; /* matches the entries to keep; its first group is their new path */
	const char *remedy; /* how to do without the download */
};

/* Something that the machine lacks. */
struct need {
	const char *what;
	const char *packages; /* for its package manager, or NULL */
	const char *advice; /* else, or as well */
};

struct needs LIST_OF(struct need);

/* An SDK that is on this machine (sdk.root), else its download, else what to install. */
struct sdk_plan {
	struct sdk sdk;
	struct sdk_download download;
	struct needs needs;
};

/* Build requirements, as a spec and a control file write them. */
struct sdk_packages {
	struct names rpm;
	struct names deb;
};

struct backend_builder {
	/* Fails only for what no installation would cure, such as a toolkit that is too old. */
	bool (*plan)(struct pool *pool, const struct sdk_request *request, struct sdk_plan *plan,
		     struct error *err);
	/* Adds the vendor's packages that a source package of the artifact is built with. */
	void (*build_requires)(struct pool *pool, const struct artifact *artifact,
			       struct sdk_packages *packages);

	/* The rest may be zero. */
	bool traces; /* its adapter has --tracing */
	/* The SDK in a finished download. A builder that has this also takes request.named_sdk. */
	bool (*open_download)(struct pool *pool, const struct sdk_request *request,
			      const char *prefix, struct sdk *sdk, struct error *err);
	/* Adds the libraries in a toolkit that must have each of the adapter's driver symbols. */
	bool (*stubs)(struct pool *pool, const char *toolkit, struct names *stubs,
		      struct error *err);
	/* The oldest driver that has these imports; `sdk_version` and the result may be NULL. */
	const char *(*minimum_driver)(const char *sdk_version, struct names imports);
	const char *runtime_name; /* "ROCm" */
	/* The major version of the vendor's runtime that these sonames tie it to, or NULL. */
	const char *(*runtime_major)(struct pool *pool, struct names needed);
};

const struct backend_builder *builder_of(const struct backend *backend);
