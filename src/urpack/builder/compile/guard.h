/* The files that recipe/guard.cmake compiles into an adapter. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"
#include "lib/model/backend.h"

/* `interface` is the text of source_interface_read(). */
struct guard_job {
	const struct backend *backend;
	const char *interface;
	const char *build_record; /* as lib/model/build_record.h has it */
};

/* All of the guard that decides the library's bytes. */
struct names guard_fingerprint(struct pool *pool, struct guard_job job);

/* Writes them below `work`/guard. */
MUST_CHECK bool guard_stage(struct pool *pool, struct guard_job job, const char *work,
			    struct error *err);
