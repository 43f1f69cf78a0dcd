/* From an artifact to its files in the output directory. */
#pragma once

#include "urpack/model/entry.h"
#include "urpack/pack/formats/format.h"

struct output {
	const char *directory;
	struct formats formats;
	struct package_options options;
	struct entries published; /* what --site has */
	bool rewrite; /* also the files that the site has */
};

struct output_file {
	const char *path;
	const char *format; /* as in --format */
	enum package_kind kind;
	struct item item;
	const char *release;
	bool unchanged; /* the site has it, so it is not written */
	size_t size;
	const char *sha256; /* NULL for a file that is not written */
};

struct output_files LIST_OF(struct output_file);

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
