/* Reads a package file into an entry. Safe on any bytes; results live in the pool. */
#pragma once

#include "urpack/archive/limits.h"
#include "urpack/model/entry.h"

/* Goes by the end of the name. False for a file that a site has no place for. */
bool reader_kind(const char *file_name, enum entry_kind *kind);

/* Where in a site a file goes: under its name, less what an address or a command would misread. */
const char *reader_path(struct pool *pool, const char *file_name);

/* Moves the entry into a directory named after its hash, for a name that other bytes may have. */
void reader_set_apart(struct pool *pool, struct entry *entry);

MUST_CHECK bool reader_read(struct pool *pool, const char *file_name, struct bytes content,
			    struct entry *entry, struct error *err);

/* The files that a Debian source package consists of, each with its path and hash. */
struct entries control_source_parts(struct pool *pool, const struct entry *source);
