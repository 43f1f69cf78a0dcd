/* A manifest as JSON: reading a user's file, and laying it over the built-in one. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"

/* Parses a file's bytes and checks them against the schema. `*clean` goes with the pool. */
MUST_CHECK bool manifest_document_read(struct pool *pool, struct bytes content, json_t **clean,
				       struct error *err);

/* Objects are merged key by key; anything else in `over`, a list too, replaces what `base` has. */
void manifest_document_merge(json_t *base, json_t *over);
