/* The one place that starts programs. No shell is involved. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

struct process {
	struct names argv; /* argv[0] is looked up in our PATH */
	struct names environment; /* "NAME=value" sets a variable, a bare "NAME" unsets it */
	const char *directory; /* NULL: ours */
	const char *log; /* if set, output is appended to this file instead of being returned */
	unsigned time_limit; /* in seconds; 0: none */
	void (*tick)(void *data); /* if set, called a few times a second while it runs */
	void *tick_data;
	/*
	 * If set, the child calls this in place of a program, and argv[0] only names it. It has our
	 * environment and directory, and must not return.
	 */
	void (*function)(void *data);
	void *function_data;
};

struct process_result {
	const char *output; /* stdout, up to 16 MiB */
	const char *errors; /* stderr, likewise */
	int exit_code; /* -1 unless it exited */
	int signal; /* what killed it, or 0 */
	bool timed_out;
};

/*
 * Runs it to its end, with /dev/null as input. False only when it could not be started. Neither it
 * nor its own children outlive the call or urpack, even when urpack is killed.
 */
MUST_CHECK bool process_run(struct pool *pool, const struct process *process,
			    struct process_result *result, struct error *err);

/* As above, but any end other than exit status 0 is an error. `result` may be NULL. */
MUST_CHECK bool process_check(struct pool *pool, const struct process *process,
			      struct process_result *result, struct error *err);

/* For probes: the stdout of a quick command that succeeds, else NULL. */
NULL_TERMINATED const char *process_output(struct pool *pool, const char *program, ...);
