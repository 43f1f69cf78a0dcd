/*
 * The names of a program's kernels. Its host code asks libsycl for a kernel by name, and each
 * device image comes with the names of those that it holds. Safe on any bytes.
 */
#pragma once

#include "node/machine/elf_sections.h"

/* Start from { sections }, after elf_relocate() has filled in the pointers of RELOCATED_DATA. */
struct kernel_reader {
	struct elf_sections sections;
	size_t last_found; /* images are described in order, so the search goes on from here */
};

#define RELOCATED_DATA ".data.rel.ro"

/* Of the image at this address. False where its description is not found. */
bool kernel_names_of_image(struct pool *pool, struct kernel_reader *reader, size_t address,
			   struct names *names);

/* Every kernel's name that stands among these constants. */
struct names kernel_names_in(struct pool *pool, struct bytes constants);
