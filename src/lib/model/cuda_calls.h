/* When the CUDA driver calls that the adapter makes appeared, and so which driver it needs. */
#pragma once

#include "lib/base/names.h"

/* The minimum driver for an adapter built with these CUDA headers: "525". NULL when unknown. */
const char *cuda_minimum_driver(const char *cuda_version);

/* The driver that has every call of that CUDA version: "535" for 12.2. NULL when unknown. */
const char *cuda_own_driver(const char *cuda_version);

/* The minimum driver that has all of these symbols; NULL when any driver has. */
const char *cuda_driver_for_symbols(struct names symbols);

/* The calls that came after `cuda_version`, up to and with `oldest_supported`. */
struct names cuda_calls_missing(struct pool *pool, const char *cuda_version,
				const char *oldest_supported);
