/* Finds a driver's libraries, without loading any. All paths are inside paths (host/sysroot.h). */
#pragma once

#include "node/doctor/survey/runtime.h"

/* All but the kernel's part and the answer. */
struct driver_facts driver_search(struct pool *pool, const struct runtime *runtime);

/* The files of this name in the backend's places, whether the linker looks there or not. */
struct names driver_search_places(struct pool *pool, const struct runtime *runtime,
				  const char *soname);

/* Each file of this name once: those that the linker finds, in its order, then the places'. */
struct names driver_search_all(struct pool *pool, const struct runtime *runtime,
			       const char *soname);
