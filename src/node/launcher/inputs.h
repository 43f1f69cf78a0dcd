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

/* The file and all that it points to hold until the visitor returns. */
typedef void input_visitor(const struct input_file *file, void *data);

/* Visits each file that has SYCL code. One that cannot be read is left for the linker to report. */
void inputs_visit(const struct invocation *invocation, input_visitor *visit, void *data);

/* Appends an object to an archive, which starts as an empty buffer. */
void inputs_add_member(struct buffer *archive, struct bytes object);
