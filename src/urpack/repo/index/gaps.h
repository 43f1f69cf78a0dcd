/* Warnings about clients whom a publish leaves without an adapter, or unable to upgrade. */
#pragma once

#include "urpack/repo/index/indexes.h"

/* The listing's entries from `first_new` on are those that this publish adds. */
void gaps_warn(const struct indexes *indexes, size_t first_new);
