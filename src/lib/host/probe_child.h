/* What the child of host/probe.h works with. It loads one library, and needs no vendor's headers.
 */
#pragma once

#include "lib/base/json.h"

struct probe_child {
	FILE *parent;
	void *library;
};

/* Keeps stdout for the parent, and sends what libraries print there to stderr. */
struct probe_child child_start(void);

/* Sends one fact to the parent, and takes over the reference. */
void child_tell(const struct probe_child *child, const char *key, json_t *value);

_Noreturn void child_finish(const struct probe_child *child);

/* Loads the first of `names` that loads; they end with NULL. Else tells why, and finishes. */
void child_load(struct probe_child *child, const char *const *names);

bool child_has(const struct probe_child *child, const char *function);

/* Tells the parent which function comes next, and gives it. Finishes if there is none. */
void *child_enter(const struct probe_child *child, const char *function);

/* Calls a function of the library, which takes the listed types and gives 0 for success. */
#define CHILD_CALL(child, function, types, ...)                                                    \
	((int(*) types)child_enter(child, function))(__VA_ARGS__)
