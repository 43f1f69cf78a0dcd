/* What icpx's --cuda-path names where it cannot name the toolkit: links, and two small scripts. */
#pragma once

#include "lib/backend/compiler.h"

/*
 * Fills in the wrapper and its reason. `further` are the architectures that get machine code beside
 * the aim's target, and `known` those that the toolkit has.
 */
MUST_CHECK bool cuda_plan_wrapper(struct pool *pool, struct names further, struct names known,
				  struct aim *aim, struct error *err);
