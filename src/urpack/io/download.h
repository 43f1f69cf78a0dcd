/* The one place that talks to servers. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

#define DOWNLOAD_SIZE_LIMIT (2LL << 30)
#define DOWNLOAD_TRIES 4

struct download {
	struct names urls; /* the address, then its mirrors */
	const char *sha256; /* what it must have; NULL accepts any */
	const char *path; /* in a private directory: after a failure it may hold a part */
	const char *remedy; /* how to do without the network */
	bool quiet; /* the caller announces it; a second try is still told */
};

/* How long a server may stay silent: URPACK_NETWORK_TIMEOUT seconds, 30 by default. */
MUST_CHECK bool download_patience(long *seconds, struct error *err);

/* The wait after a failed try, counted from 0: 1, 2 and 4 seconds with the default patience. */
long download_pause_ms(long patience, int round);

/* Streams to the file through SHA-256, with retries. Gives the hash that it has. */
MUST_CHECK bool download_run(struct pool *pool, const struct download *download,
			     const char **sha256, struct error *err);
