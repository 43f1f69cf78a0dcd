/*
 * SHA-256 for the programs on nodes, which link no crypto library. The build host hashes whole
 * archives and sites, and so uses its distribution's faster one, through urpack/io/digest.h.
 */
#pragma once

#include "lib/base/pool.h"

/* 64 lower-case hex digits in the pool. For a file, give the bytes of file_map(). */
const char *sha256_hex(struct pool *pool, struct bytes content);
