/* Independent tasks on a few threads. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/pool.h"

/* Each call has a pool of its own, which ends up in the caller's. */
typedef bool parallel_task(struct pool *pool, size_t index, void *data, struct error *err);

/* Runs tasks 0 to count - 1, `threads` at a time. After a failure no further task starts. */
MUST_CHECK bool parallel_run(struct pool *pool, size_t count, unsigned threads, parallel_task *task,
			     void *data, struct error *err);

/* How many processors this process may use. */
unsigned parallel_processors(void);
