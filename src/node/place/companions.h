/* The libraries of oneAPI's that the adapter needs in order to load: UMF, and UMF's hwloc. */
#pragma once

#include "node/place/libdir.h"

#define HWLOC_SONAME HWLOC_STEM "15"

/* The directory in which the runtime or its root has a library, or NULL. */
const char *companions_directory(const struct placement *run, const struct oneapi *oneapi,
				 const char *soname);

/* False, and says why, if the adapter cannot load because one of them is missing. */
bool companions_check(const struct libdir *libdir);

/* Warns of each that oneAPI has, but in a directory where the adapter would not look. */
void companions_warn_if_off_the_path(const struct libdir *libdir);
