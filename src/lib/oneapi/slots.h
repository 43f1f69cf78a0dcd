/*
 * Which slots of the function tables a library fills. Intel's own loader has slots that the open
 * source lacks, under the same table and function names. Every later slot is then shifted, and the
 * loader calls an adapter's urDeviceGetInfo when it means urDeviceGet. No header shows this, so it
 * is measured: a child process lets the library fill empty tables.
 */
#pragma once

#include "lib/host/elf.h"

struct measurement {
	struct slot_maps maps; /* each up to its last filled slot; none for an empty table */
	const char *failure; /* why it could not be measured, or NULL */
};

/* Loads the loader, and no adapter or driver. */
struct measurement slots_of_loader(struct pool *pool, const char *path, struct names tables);

/*
 * Runs the urGet*ProcAddrTable functions alone: with no dependency loaded, no constructor run, and
 * no system call allowed.
 */
struct measurement slots_of_adapter(struct pool *pool, struct bytes image,
				    const struct elf_facts *elf, struct names tables);
