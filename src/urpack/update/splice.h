/*
 * Changes one value of a JSON text, and leaves every other byte as it was. What is added follows
 * the indentation and the line ends around it. The text must be a valid object, in UTF-8.
 */
#pragma once

#include "lib/base/json.h"

/* `keys` leads from the top to a member. Objects on the way are made where they are missing. */
const char *splice_set(struct pool *pool, const char *text, struct names keys, json_t *value);

/* The same text comes back when there is no such member. */
const char *splice_remove(struct pool *pool, const char *text, struct names keys);

/* Adds `value` to the end of the list that `keys` leads to, which must exist. */
const char *splice_append(struct pool *pool, const char *text, struct names keys, json_t *value);
