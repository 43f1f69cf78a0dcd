/* A library directory that may hold a runtime or our adapter, and the search for all of them. */
#pragma once

#include "lib/oneapi/search.h"
#include "node/place/files/route.h"
#include "node/place/placement.h"

struct libdir {
	struct placement *run;
	struct pool *pool; /* is released when the visit ends */
	struct folder folder;
	struct oneapi oneapi; /* in the run's pool; its library_directory has no links */
	const char *soname; /* libur_adapter_cuda.so.0 */
	const char *link_name; /* libur_adapter_cuda.so */
	/* ".oneapi-ur-cuda.": all else of ours starts so, and ldconfig therefore passes it by. */
	const char *hidden;
	const char *receipt_name;
};

struct libdir libdir_describe(struct placement *run, const struct oneapi_candidate *candidate,
			      const struct followed_path *route);

/* Whether it has a libsycl or a loader, whole or not. */
bool libdir_has_runtime_files(const struct libdir *libdir);

bool libdir_has_our_files(const struct libdir *libdir);

enum visit_outcome {
	VISIT_DONE,
	VISIT_NOTHING_HERE,
	/* With these two, the visitor has said why. */
	VISIT_LEFT_ALONE,
	VISIT_FAILED
};

/* A visitor may also fail by folder_fail(), and the search then prints that message. */
typedef enum visit_outcome libdir_visitor(struct libdir *libdir, void *data);

struct libdir_search {
	libdir_visitor *visit;
	void *data;
	bool every_release; /* also the directories of other releases than the adapter's */
};

/* All of it lives in the run's pool. */
struct visit_tally {
	unsigned done, left_alone, failed;
	struct oneapi first; /* where the visitor was first done */
	struct names visited; /* their library directories */
};

/* Visits each libdir of the roots once. It follows only links that can be trusted. */
struct visit_tally libdir_visit_all(struct placement *run, struct names roots,
				    struct libdir_search search);

/* Goes through the roots until the visitor is done in one, and gives that root, or NULL. */
const char *libdir_first_root(struct placement *run, struct names roots, libdir_visitor *visit,
			      struct oneapi *found);

/* "/opt/intel/oneapi (has 2025.2 2026.0), /apps/oneapi (not found)" */
const char *libdir_describe_roots(const struct placement *run, struct names roots);
