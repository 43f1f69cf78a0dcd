/* What urpack adds to jansson. */
#pragma once

#include <jansson.h>

#include "lib/base/names.h"

/* Takes over the reference, which the pool frees. NULL passes through. */
json_t *json_keep(struct pool *pool, json_t *value);

/* A new reference: null for NULL; bytes that are not UTF-8, as a path may hold, become '?'. */
json_t *json_text(const char *text);

/* A new reference to an array of strings. */
json_t *json_names(struct names names);

/* The string or the strings under `key`; NULL or an empty list when there are none. */
const char *json_get_text(const json_t *object, const char *key);
struct names json_get_names(struct pool *pool, const json_t *object, const char *key);

/* Indented, with a final newline. */
const char *json_format(struct pool *pool, const json_t *value);

/* Prints a command's result to stdout, and takes over the reference. */
void json_print(json_t *value);
