/*
 * A mend corrects one known fault of upstream's adapter, in the private copy that is compiled. This
 * describes one; src/urpack/builder/source/mending.c applies it, wholly or not at all.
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
	struct mend_edit edits[3]; /* ends with one without a file */

	/* The rest may be NULL. Both expressions are sought in the first edit's file. */
	const char *feature; /* a source without this cannot have the fault */
	const char *cured; /* a source with this has it no more */
	const char *code[3]; /* embedded C++ files, which each edited file includes */
};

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
