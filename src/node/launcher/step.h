/*
 * Starts the compiler and its tools. Unlike base/process.h, this leaves them the launcher's input,
 * terminal and process group, so that the build tool sees and stops them as it would the compiler.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

/* Replaces the launcher by the program. It returns only if that cannot start. */
MUST_CHECK bool step_become(struct names command, struct error *err);

/*
 * A temporary directory. Until the pool is released and the directory is gone, a signal that
 * would end the launcher waits, and ends only the step that is running.
 */
MUST_CHECK bool step_directory(struct pool *pool, const char **path, struct error *err);

/* A status from this one up says which signal ended a step, as in a shell. */
enum {
	STEP_SIGNALLED = 128
};

/* Runs the program to its end. All its output goes to the file `log`, unless that is NULL. */
MUST_CHECK bool step_run(struct names command, const char *log, int *status, struct error *err);

PRINTF(1, 2)
void step_warn(const char *format, ...);
