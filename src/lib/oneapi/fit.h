/* The one verdict on whether an adapter fits a loader. Results live in the pool. */
#pragma once

#include "lib/oneapi/interface.h"

struct verdict {
	enum {
		FIT_FITS,
		FIT_MISFIT,
		FIT_UNKNOWN
	} answer;
	const char *reason; /* of the adapter: "it is for ..."; NULL when it fits */
	bool of_slots; /* the names of the tables agree, and their slots are the trouble */
	bool in_part; /* a misfit whose guard still offers the device, with less */
};

/*
 * `release` is the one that the loader is taken for, or NULL when the manifest has no such. With a
 * NULL `loader`, the adapter is held against what the manifest knows of Intel's. For a guarded
 * adapter, this is the decision that the guard will take; a misfit then harms nothing. One with no
 * guard is judged by the names of its tables alone.
 */
struct verdict fit_judge(struct pool *pool, const struct adapter_interface *adapter,
			 const struct loader_interface *loader, const struct release *release);

/* Whether the manifest describes Intel's own loader of the release, slots and all. */
bool fit_knows_intel(const struct release *release);
