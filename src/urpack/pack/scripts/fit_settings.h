/* What core/runtime.sh knows of the adapter, so that it can answer as oneapi/fit.h does. */
#pragma once

#include "lib/model/artifact.h"

/* Assignments of sh. */
const char *fit_settings(struct pool *pool, const struct artifact *artifact);
