/* oneapi-ur for the systems that a portable adapter runs on, from the sources built into urpack. */
#pragma once

#include "lib/model/node_program.h"
#include "urpack/builder/plan.h"

/* Apart from the compiler, so that a cache from before there was a oneapi-ur still has that. */
struct sdk_download node_library_download(struct pool *pool);

/*
 * If a plan has the conda toolchain, replaces *program with one of that toolchain's. It becomes
 * NULL, with a warning, when the cache is offline and lacks the library.
 */
MUST_CHECK bool node_program_for_plans(struct pool *pool, const struct build_options *options,
				       struct plans plans, const struct node_program **program,
				       struct error *err);
