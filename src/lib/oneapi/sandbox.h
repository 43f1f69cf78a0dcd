/* Lets a forked child call a few functions of a library that nobody vouches for. x86-64 only. */
#pragma once

#include "lib/base/pool.h"

/*
 * Forbids every system call but exit, then lays the library out in memory and gives its base; NULL
 * where that cannot be done. What it imports is a bad pointer, so a call to it kills the child.
 */
char *sandbox_enter(struct bytes image);

_Noreturn void sandbox_exit(void);
