/* Which architectures to compile for. The choices come in the order of the backends. */
#pragma once

#include "node/flags/choice.h"

/* From lists such as "sm_80,gfx90a,spir64". */
MUST_CHECK bool archs_parse(struct pool *pool, struct names lists, struct choices *choices,
			    struct error *err);

/*
 * This machine's GPUs, of the first backend that shows any. A processor's built-in GPU thus asks
 * for no second toolkit.
 */
MUST_CHECK bool archs_detect(struct pool *pool, struct choices *choices, struct error *err);

/* Those of all the choices. */
struct names archs_of(struct pool *pool, struct choices choices);
