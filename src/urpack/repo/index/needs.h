/* The C and C++ libraries that a build needs of a system, or that a system has. */
#pragma once

#include "lib/model/entry.h"

/* NULL where nothing is asked for. */
struct system_needs {
	const char *glibc;
	const char *glibcxx;
};

struct system_needs needs_of(const struct entry *entry);
bool needs_are_met(struct system_needs had, struct system_needs needed);

/* Raises each of `had` to what is needed, if that is more. */
void needs_raise(struct system_needs *had, struct system_needs needed);

/* Orders older systems first. */
int needs_compare(struct system_needs one, struct system_needs other);

/* "glibc 2.34 and GLIBCXX 3.4.29" */
const char *needs_text(struct pool *pool, struct system_needs needs);
