/*
 * A mend corrects one known fault of upstream's adapter, in the private copy that is compiled. This
 * describes one; src/urpack/builder/source/mending.c applies it, wholly or not at all.
 *
 * A mend has functions, edits, or both. Functions wrap whole operations and driver calls
 * (src/adapter/mends/mend.hpp says how). Edits are for what lies inside upstream's functions.
 */
#pragma once

#include <stdbool.h>

struct mend_edit {
	const char *file; /* in the adapter's directory */
	const char *place; /* a POSIX extended expression, which must match exactly once */
	const char *text; /* takes its place; \0 is the match, and \1 to \9 are its groups */
	bool every; /* the place may occur several times */
};

struct mend {
	const char *name; /* for --no-mend and the provenance */
	const char *summary; /* for the changelog */

	/* The rest may be zero. Each array ends with a zero entry. */
	const char *functions; /* the embedded C++ file that installs them */
	const char *calls[24]; /* the driver functions that they wrap; the source must call each */
	const char *api; /* an expression: only a source whose ur_api.h has it can have the fault */

	struct mend_edit edits[8];
	const char *code[3]; /* embedded C++ files, which each edited file includes */

	const char *file; /* where the next two are sought, if not in the first edit's file */
	const char *feature; /* a source without this cannot have the fault */
	const char *cured; /* a source with this has it no more */
};

/* They follow the mends in the backend's own table. The list ends with NULL, or is NULL. */
const struct mend *const *speed_mends(const char *backend);

/* Faults that the CUDA and HIP adapters share, in the same code. */
extern const struct mend mend_graph_finalize, mend_argument_size, mend_program_binary;

/* Likewise, but each backend names its copy functions, and binds the driver in a file of code. */
#define MEND_HOST_IMPORT(copy_functions, binding)                                                  \
	{                                                                                          \
		.name = "host-import",                                                             \
		.summary = "prepare_for_device_copy pins the memory, where it threw an error",     \
		.edits = { { "ur_interface_loader.cpp", "([A-Za-z]+)->pfnPitchedAllocExp",         \
			     "urpack::offer_host_import(\\1); \\0", false },                       \
			   { "enqueue.cpp", "(" copy_functions ")\\(", "urpack::copy(\\1, ",       \
			     true } },                                                             \
		.cured = "pfnImportExp", .code = { binding, "src/adapter/mends/host_import.hpp" }, \
	}
