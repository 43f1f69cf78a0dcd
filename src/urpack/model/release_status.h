/* How far a release is pinned and checked, as `list` and the download page show it. */
#pragma once

#include "lib/model/release.h"

/* Whether a hash or a commit says exactly which source is meant. */
bool release_is_pinned(const struct release *release);

/* How far it was checked, for people: "run on a GPU", "only a stand-in was built" and so on. */
const char *release_status(const struct release *release);

/* The minimum NVIDIA driver that any build of it can have; NULL when unknown. */
const char *release_minimum_driver(const struct release *release);

/* A new reference to its row of the compatibility table. */
json_t *release_json(const struct release *release);
