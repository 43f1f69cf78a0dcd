/* The distribution packages that hold what the CUDA adapter is built against. */
#pragma once

#include "lib/backend/builder.h"
#include "lib/backend/cuda/toolkit_search.h"

/* What the toolkit lacks for a build, each with the package that has it. */
struct needs cuda_needs(struct pool *pool, const struct cuda *cuda, enum tracing tracing);

void cuda_build_requires(struct pool *pool, const struct artifact *artifact,
			 struct sdk_packages *required);
