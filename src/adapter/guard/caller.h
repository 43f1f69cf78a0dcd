/* The loader that calls the guard, found by an address in its code. */
#pragma once

#include <limits.h>

#include "adapter/fit/loader.h"

struct guard_caller {
	const void *object; /* tells one loader of a process from another */
	char path[PATH_MAX];
	bool readable;
	struct guard_loader loader;
	void *image; /* of its file, into which `loader` points */
	size_t size;
};

/* Replaces what `caller` held. False when the address is in the loader that it held already. */
bool guard_caller_find(const void *address, struct guard_caller *caller);

/*
 * Calls the loader's own function for a table, where it exports one. That asks each adapter for the
 * table, this one too. Beside other adapters it also gives the loader's functions, and `map` gets
 * an 'x' for each and a '-' for every other of its GUARD_MOST_SLOTS letters.
 */
void guard_caller_ask(const struct guard_caller *caller, unsigned version, const char *name,
		      char *map);
