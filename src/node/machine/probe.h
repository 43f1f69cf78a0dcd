/*
 * A driver or a loader may crash or hang, so each is loaded in a child that has a time limit: this
 * program itself, started with PROBE_WORD. The child needs no vendor's headers.
 */
#pragma once

#include <time.h>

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
	time_t deadline; /* for all children together, from probe_deadline_in(); 0: none */
};

time_t probe_deadline_in(unsigned seconds);
bool probe_is_past_deadline(struct probe_options options);

/* The time limit of a child that starts now: a second at least. */
unsigned probe_time_limit(struct probe_options options);

/* The same options with more environment settings. */
struct probe_options probe_options_with(struct pool *pool, struct probe_options options,
					struct names settings);

/* How a child ended. */
struct probe_end {
	bool started;
	const char *failure; /* "crashed (Aborted), in dlopen"; NULL when it came to its end */
	const char *messages; /* a summary of what the libraries printed; may be "" */
	bool timed_out;
};

/*
 * Starts the child with these words after PROBE_WORD, and gives all that it reported, as one object
 * that lives in the pool. `adapter` is as for probe_summary().
 */
json_t *probe_ask(struct pool *pool, struct probe_options options, struct names words,
		  const char *adapter, struct probe_end *end);

/* A number that the child reported; 0 where it reported none. */
int probe_number(const json_t *facts, const char *key);

/*
 * The lines of a program's messages that say most, as one line. Of the adapters that a loader
 * failed to open, only the one with the soname `adapter` counts, which may be NULL.
 */
const char *probe_summary(struct pool *pool, const char *messages, const char *adapter);

/* "crashed (Aborted)" and the like; NULL for exit status 0. */
const char *probe_failure(struct pool *pool, const struct process_result *result,
			  unsigned time_limit);

/* The rest runs in the child. */

struct probe_child {
	FILE *parent;
	void *library;
};

/* Keeps stdout for the parent, and sends what libraries print there to stderr. */
struct probe_child child_start(void);

/* Sends one fact to the parent, and takes over the reference. */
void child_report(const struct probe_child *child, const char *key, json_t *value);

_Noreturn void child_finish(const struct probe_child *child);

/* Loads the first of `names` that loads; they end with NULL. Else tells why, and finishes. */
void child_load(struct probe_child *child, const char *const *names);

bool child_has(const struct probe_child *child, const char *function);

/* Tells the parent which function comes next, and gives it. Finishes if there is none. */
void *child_enter(const struct probe_child *child, const char *function);

/* Calls a function of the library, which takes the listed types and gives 0 for success. */
#define CHILD_CALL(child, function, types, ...)                                                    \
	((int(*) types)child_enter(child, function))(__VA_ARGS__)
