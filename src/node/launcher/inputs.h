/* Finds the objects that a link names, in archives and thin archives too. */
#pragma once

#include "node/launcher/invocation.h"
#include "node/launcher/unit.h"

/* One file of a link. */
struct input_file {
	const char *path;
	bool is_archive;
	bool icpx_reads_it; /* false where icpx might pass it to the linker without a look */
	struct units units; /* of all its objects */
};

struct input_files LIST_OF(struct input_file);

/*
 * The files that have SYCL code. Their units come without the bitcode's data. A file that cannot be
 * read is left for the linker to report.
 */
struct input_files inputs_find(struct pool *pool, const struct invocation *invocation);

/* The file's units again, with their data. */
struct units inputs_read_units(struct pool *pool, const char *path);

/* Appends an object to an archive, which starts as an empty buffer. */
void inputs_add_member(struct buffer *archive, struct bytes object);
