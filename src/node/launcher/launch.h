/*
 * The launcher: a copy of oneapi-ur that stands in for the compiler. A build system's flag
 * variables reach either every file or, once a project sets them itself, none. The launcher sees
 * each command, and so can serve just those that build SYCL. See docs/internals/launcher.md.
 */
#pragma once

#include <stdbool.h>

/* Whether this program's file has the name of a compiler. */
bool launch_is_wanted(void);

/* Runs the compiler's command in `words`, and gives its exit status. */
int launch_main(char **words);
