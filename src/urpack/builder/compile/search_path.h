/* The compilers of Spack, conda and many clusters add their own directories to all that they link.
 */
#pragma once

#include "lib/base/error.h"

/* Leaves the x86-64 library that we just linked with an RPATH of $ORIGIN, and no RUNPATH. */
MUST_CHECK bool search_path_reset(const char *library, struct error *err);
