/* What build and pack share: the options that say which files are made. */
#pragma once

#include "lib/cli/command_line.h"
#include "urpack/pack/output.h"

extern const struct option_spec output_options[];

/* Refuses bad usage and a directory that cannot be written. It creates nothing. */
MUST_CHECK bool output_read(struct pool *pool, const struct arguments *args, struct output *output,
			    struct error *err);

/* The command's result: a path a line, or with --json output_result(). */
void output_print(const struct arguments *args, json_t *items, struct output_files files);
