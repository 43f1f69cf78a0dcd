/* The one place that talks to servers. */
#pragma once

#include "lib/base/transfer.h"

/* How long a server may stay silent: URPACK_NETWORK_TIMEOUT seconds, 30 by default. */
MUST_CHECK bool download_patience(long *seconds, struct error *err);

/* Streams to the file through SHA-256, with retries. Gives the hash that it has. */
MUST_CHECK bool download_run(struct pool *pool, const struct download *download,
			     const char **sha256, struct error *err);
