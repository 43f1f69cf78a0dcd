/* An error says why urpack could not do its job, and what the user can do about it. */
#pragma once

#include "lib/base/macros.h"

struct error {
	char cause[4096];
	char remedy[2048]; /* empty when we have no honest advice */
	bool usage; /* the command line is wrong: exit status 2 */
};

PRINTF(3, 4)
void error_set(struct error *err, const char *remedy, const char *format, ...);

PRINTF(2, 3)
void error_prefix(struct error *err, const char *format, ...);

/* Advice for the current errno (a full disk, no permission), or NULL. Leaves errno alone. */
const char *error_errno_remedy(void);

/*
 * Each is always false, for `return fail(...)`. They are macros so that the static analyser sees
 * that too. `remedy` may be NULL, and %m works in the format.
 */
#define fail(err, ...) (error_set(err, __VA_ARGS__), error_false())
#define fail_errno(err, ...) fail(err, error_errno_remedy(), __VA_ARGS__)
#define fail_usage(err, ...) (error_set(err, __VA_ARGS__), (err)->usage = true, error_false())
/* Puts "CONTEXT: " before a failure recorded further down. */
#define fail_in(err, ...) (error_prefix(err, __VA_ARGS__), error_false())

static inline bool error_false(void)
{
	return false;
}
