/*
 * What `flags` tells a launcher. The file lies beside the copy of the program that reads it, so
 * the two are always of one version.
 */
#pragma once

#include "node/vendor/compiler.h"

/* Both lie in the launcher's directory. The link leads to the icpx that it starts. */
#define SETTINGS_FILE "share/launcher.json"
#define COMPILER_LINK "launched-compiler"

/* The names that a launcher may have, ended by NULL. Each starts the compiler of that name. */
extern const char *const settings_drivers[];

struct site_backend {
	const struct backend *backend;
	struct names gpus; /* what programs must run on */
	struct names targets; /* the architectures that icpx is told of for those */
	const char *path_flag; /* "--cuda-path=DIR"; NULL for a backend that needs no toolkit */
	const char *tuning_flag; /* "--config=FILE", or NULL */
};

struct settings {
	struct names target_flags;
	struct names runtime_libraries; /* what -fsycl adds to a link */
	struct LIST_OF(struct site_backend) backends;
	/* The rest is not in the file. settings_read() works it out. */
	const char *directory; /* the launcher's own, above its bin */
	const char *compiler;
	const char *tools; /* the directory of the compiler's llvm-nm */
};

const char *settings_text(struct pool *pool, const struct settings *settings);

/* `program` is the launcher's real path. */
MUST_CHECK bool settings_read(struct pool *pool, const char *program, struct settings *settings,
			      struct error *err);
