/*
 * Which slots of the function tables a library fills. Intel's own loader has slots that the open
 * source lacks, under the same table and function names. Every later slot is then shifted, and the
 * loader calls an adapter's urDeviceGetInfo when it means urDeviceGet. No header shows this, so it
 * is measured: a child process lets the library fill empty tables.
 */
#pragma once

#include "lib/model/release.h"

struct measurement {
	struct slot_maps maps; /* each up to its last filled slot; none for an empty table */
	const char *failure; /* why it could not be measured, or NULL */
};

/* Runs in the child, and stores the address of each function. Gives NULL, or why it failed. */
typedef const char *slots_locator(const void *library, struct names functions, void **addresses);

/* `library` is whatever `locate` takes. Results live in the pool. */
struct measurement slots_measure(struct pool *pool, struct names tables, slots_locator *locate,
				 const void *library);

/* Loads the loader, and no adapter or driver. */
struct measurement slots_of_loader(struct pool *pool, const char *path, struct names tables);
