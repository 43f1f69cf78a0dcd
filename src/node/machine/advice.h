/* Shell commands to show to the user as a fix. Results live in the pool. */
#pragma once

#include "node/machine/linker.h"

/* Like text_format(), for a command whose every %s is one word. The words end with NULL. */
NULL_TERMINATED const char *advice_command(struct pool *pool, const char *format, ...);

/*
 * These change LD_LIBRARY_PATH, which `shell` has as it is now. The first takes a file's directory
 * off it, and gives NULL when it is not there.
 */
const char *advice_drop_directory(struct pool *pool, const struct linker *shell, const char *file);
const char *advice_append_directories(struct pool *pool, const struct linker *shell,
				      struct names directories);
const char *advice_prepend_directories(struct pool *pool, const struct linker *shell,
				       struct names directories);

/* Like advice_drop_directory(), but NULL also where another library of `chain` would be lost. */
const char *advice_drop_if_harmless(struct pool *pool, const struct linker *shell,
				    const struct chain *chain, const char *file);
