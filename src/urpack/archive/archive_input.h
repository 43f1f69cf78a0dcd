/* libarchive's reader, set up in one way for whatever urpack reads. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "lib/base/pool.h"

/* It undoes gzip, xz, bzip2 and zstd; the caller adds the formats. The pool frees it. */
struct archive *archive_input_new(struct pool *pool);

/* ARCHIVE_OK, ARCHIVE_EOF or a failure; never a warning. */
int archive_input_next(struct archive *archive, struct archive_entry **entry);

/* Why the last call failed, as one line. */
const char *archive_input_trouble(struct archive *archive);
