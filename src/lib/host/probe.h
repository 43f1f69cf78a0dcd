/*
 * A driver or a loader may crash or hang, so each is loaded in a child that has a time limit: this
 * program itself, started with PROBE_WORD. host/probe_child.h is the other end.
 */
#pragma once

#include "lib/base/json.h"
#include "lib/base/process.h"

#define PROBE_WORD "--internal-probe"

/* Without persistence mode, starting a driver takes seconds for each GPU. */
enum {
	PROBE_SECONDS_DEFAULT = 60
};

struct probe_options {
	struct names environment; /* as in struct process */
	unsigned time_limit;
};

/* How a child fared. */
struct probe_end {
	bool started;
	const char *mishap; /* "crashed (Aborted), in dlopen"; NULL when it came to its end */
	const char *said; /* the gist of what the libraries printed; may be "" */
};

/*
 * Starts the child with these words after PROBE_WORD, and gives all that it told, as one object
 * that lives in the pool. `adapter` is as for probe_gist().
 */
json_t *probe_ask(struct pool *pool, struct probe_options options, struct names words,
		  const char *adapter, struct probe_end *end);

/* A number that the child told; 0 where it told none. */
int probe_number(const json_t *facts, const char *key);

/*
 * The lines of a program's messages that say most, as one line. Of the adapters that a loader
 * failed to open, only the one with the soname `adapter` counts, which may be NULL.
 */
const char *probe_gist(struct pool *pool, const char *messages, const char *adapter);

/* "crashed (Aborted)" and the like; NULL for exit status 0. */
const char *probe_mishap(struct pool *pool, const struct process_result *result,
			 unsigned time_limit);
