/* An output format. A writer turns a package into bytes, and touches no file. */
#pragma once

#include "urpack/pack/package.h"

enum {
	FORMAT_MOST_FILES = 4
};

/* Fills one element of `files` for each file name of its row. The bytes live in the pool. */
typedef bool format_writer(struct pool *pool, const struct package *package, struct bytes *files,
			   struct error *err);

struct format {
	const char *name; /* as in --format; rows that share a name are made together */
	enum package_kind kind;
	mode_t mode;
	format_writer *write;
	/* Templates, published in this order. format_file_names() lists the holes. */
	const char *file_names[FORMAT_MOST_FILES];
	bool (*suits)(const struct package_identity *id); /* NULL: the row is for every release */
};

struct formats LIST_OF(struct format);

MUST_CHECK bool format_file_names(struct pool *pool, const struct format *format,
				  const struct package *package, struct names *names,
				  struct error *err);
