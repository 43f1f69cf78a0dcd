/*
 * How an adapter steps aside. An error from a table function will not do: the loaders up to oneAPI
 * 2025.2 count the library all the same, and any loader that has no other adapter hands the empty
 * table to the program. So it answers as an adapter that has nothing to offer.
 */
#pragma once

#include <stdint.h>

#include "adapter/fit/loader.h"

/* Writes the first slots of the few tables that it takes, which lie alike in every release. */
void guard_decline(const struct guard_loader *loader, const char *name, void **table);

/* An urAdapterGet that finds none. */
int guard_get_no_adapter(uint32_t room, void **adapters, uint32_t *count);
