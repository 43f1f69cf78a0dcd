/* Where a loader expects each function of an adapter. The adapter and urpack both decide it here.
 */
#pragma once

#include "adapter/fit/loader.h"

/* What has been seen of one table of a loader that runs. */
struct guard_evidence {
	unsigned size; /* in slots; 0 when unknown */
	const char *map; /* as long, with 'x' where the loader has a function; or NULL */
};

/* For each slot of the loader's table, its place in the source's own, or GUARD_NO_SOURCE. */
struct guard_layout {
	unsigned count;
	int sources[GUARD_MOST_SLOTS];
};

/* Whether the compiler's signature and the names of the tables are those of its release. */
bool guard_is_same_release(const struct guard_interface *interface,
			   const struct guard_loader *loader);

/*
 * False, with an empty layout, when there is no way to know the order. An experimental table may
 * lack functions of ours; a core table that does is another release's.
 */
bool guard_lay_out(const struct guard_interface *interface, const struct guard_table *table,
		   const struct guard_loader *loader, struct guard_evidence evidence,
		   struct guard_layout *layout);

/* Whether each function lies in the same slot in both. */
bool guard_layouts_agree(const struct guard_layout *one, const struct guard_layout *other);
