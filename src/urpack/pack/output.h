/* From an artifact to its files in the output directory. */
#pragma once

#include "urpack/pack/output_request.h"

/* Refuses a directory that cannot be written. It creates nothing. */
MUST_CHECK bool output_check_directory(struct pool *pool, const char *directory, struct error *err);

/* Whether one of the formats needs artifact.source_directory. */
bool output_needs_source(const struct output *output);

/* Appends the files that output_write() would make if the item had changed. */
MUST_CHECK bool output_plan(struct pool *pool, const struct output *output,
			    const struct package_settings *settings, struct item item,
			    const struct arch *arch, bool debug_symbols, struct output_files *files,
			    struct error *err);

/*
 * Writes every format of one artifact, and oneapi-ur's packages unless `files` has them, and
 * appends the files. None is replaced before all are ready. Threads may call it side by side, each
 * with its own pool and list.
 */
MUST_CHECK bool output_write(struct pool *pool, const struct output *output,
			     const struct package_settings *settings,
			     const struct artifact *artifact, struct output_files *files,
			     struct error *err);

/* A new reference to { items, files, node_files, unchanged }. `items` may be NULL. */
json_t *output_result(json_t *items, struct output_files files);
