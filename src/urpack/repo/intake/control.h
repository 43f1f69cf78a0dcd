/* Debian control paragraphs: from a package's own to its part of apt's index. */
#pragma once

#include "lib/model/listing.h"

/* Each sets name, version, arch and control in an entry that has its path, size and hash. */
MUST_CHECK bool control_read_binary(struct pool *pool, const char *text, struct entry *entry,
				    struct error *err);
MUST_CHECK bool control_read_source(struct pool *pool, const char *text, struct entry *entry,
				    struct error *err);

/* Brings the paragraph of a deb that was just read up to date with its path. */
void control_follow_path(struct pool *pool, struct entry *entry);

/* The files that a source package consists of, each with its path and hash. */
struct entries control_source_parts(struct pool *pool, const struct entry *source);

/* Whether the site would serve every part of each source package that it serves. */
MUST_CHECK bool control_check_sources(struct pool *pool, const struct listing *listing,
				      struct error *err);
