/* Keeps the directories that flags name. Each appears whole or not at all, and never changes. */
#pragma once

#include "node/vendor/compiler.h"

/* Whether a path stays one word in `icpx $(urpack flags)`, and in a Makefile's $(shell ...). */
bool store_is_plain_word(const char *path);

/*
 * Makes the directory below `parent`, unless it is there and whole. Its name follows from its
 * content, so flags that were printed earlier keep their meaning.
 */
MUST_CHECK bool store_put(struct pool *pool, const struct wrapper *wrapper, const char *parent,
			  const char **path, struct error *err);
