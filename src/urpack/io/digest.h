/* SHA-256, by librpm, so not for oneapi-ur. Digests are 64 lower-case hex digits in the pool. */
#pragma once

#include "lib/base/directory.h"

struct digest;

/* Call once, before any thread starts. */
MUST_CHECK bool digest_setup(struct error *err);

struct digest *digest_begin(struct pool *pool);
void digest_add(struct digest *digest, const void *data, size_t size);

/* Adds the text and its NUL, so that neighbouring fields cannot run together. NULL counts as "". */
void digest_add_field(struct digest *digest, const char *text);
const char *digest_end(struct pool *pool, struct digest *digest);

const char *digest_of(struct pool *pool, struct bytes content);

/* Reads the file in blocks, whatever its size. */
MUST_CHECK bool digest_add_file(struct digest *digest, const char *path, struct error *err);
MUST_CHECK bool digest_of_file(struct pool *pool, const char *path, const char **sha256,
			       struct error *err);

/* Of the names, contents, link targets and executable bits below `top`; not of times or owners. */
MUST_CHECK bool digest_of_tree(struct pool *pool, const char *top, directory_filter *keep,
			       const char **sha256, struct error *err);
