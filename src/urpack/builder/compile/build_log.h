/* Reads what CMake, the compiler and the linker printed in the C locale. */
#pragma once

#include "lib/base/pool.h"

/* The first line that reports an error, and the indented lines that belong to it. */
const char *build_log_first_error(struct pool *pool, const char *log);

/* The options that CMake was given and the project never read, or NULL. */
const char *build_log_unused_options(struct pool *pool, const char *log);

/* The system's words for a full disk or the like, or NULL. */
const char *build_log_machine_trouble(struct pool *pool, const char *log);

/* Whether the code or what the compiler can do was at fault, and not a passing trouble. */
bool build_log_blames_source(struct pool *pool, const char *log);
