/* Compiles SYCL sources, and puts each one's finished GPU code into its object. */
#pragma once

#include "node/launcher/site_flags.h"
#include "node/launcher/step.h"

/* For a command with -fsycl and -c. *status is the compiler's. */
MUST_CHECK bool finish_compile(struct pool *pool, const struct settings *settings,
			       const struct invocation *invocation, const struct site_flags *flags,
			       int *status, struct error *err);
