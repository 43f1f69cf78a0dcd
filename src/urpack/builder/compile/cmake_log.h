/* Reads the output of CMake and the compiler, to say why a build failed. */
#pragma once

#include "urpack/builder/mends/mending.h"

/* The log's first line that reports an error, and the indented lines that belong to it. */
const char *cmake_log_first_error(struct pool *pool, const char *log);

/* The mend in whose own code the first error lies, or NULL. */
const char *cmake_log_failed_mend(struct pool *pool, const struct mending *mending,
				  const char *log);

/* Always fails: with the first error, and with the mend to turn off if one is to blame. */
bool cmake_log_explain(struct pool *pool, const struct mending *mending, const char *doing,
		       const char *path, const char *log, struct error *err);

/* The options that CMake was given and the project never read, or NULL. */
const char *cmake_log_unused_options(struct pool *pool, const char *log);

/* The system's words for a full disk or the like, or NULL. */
const char *cmake_log_machine_error(struct pool *pool, const char *log);

/* Whether the code or the compiler's abilities were at fault, and not the machine. */
bool cmake_log_blames_source(struct pool *pool, const char *log);
