/* Which files are asked for, and what became of each. */
#pragma once

#include "lib/model/entry.h"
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
