/* What the files of the guard share. driver_start.h is its header for the backends. */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "adapter/fit/function_tables.h"
#include "adapter/guard/driver_start.h"

typedef int guard_table_function(unsigned version, void **table);

/* What the build generates from the source: the interface, and each table's function in order. */
extern char guard_interface_text[];
extern guard_table_function *const guard_source_functions[];

/* The tables as the loader has them. From oneAPI 2025.3 it finds them through each handle. */
extern void *urpack_dispatch[GUARD_ALL_SLOTS];

/* What every exported urGet*ProcAddrTable does. `address` is in the code that called that. */
int guard_hand_over(const char *name, unsigned version, void **table, const void *address);

#define GUARD_EXPORT(name)                                                                         \
	__attribute__((visibility("default"))) int urGet##name##ProcAddrTable(unsigned version,    \
									      void **table)        \
	{                                                                                          \
		return guard_hand_over(#name, version, table, __builtin_return_address(0));        \
	}

/* The loader that calls the guard. */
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

/* Writes the first slots of the few tables that it takes, which lie alike in every release. */
void guard_decline(const struct guard_loader *loader, const char *name, void **table);

/* An urAdapterGet that finds none. */
int guard_get_no_adapter(uint32_t room, void **adapters, uint32_t *count);

/*
 * Gives the function to put in the place of the source's `get`. `takes_list`: it has the parameters
 * of oneAPI 2025.2. `empty_tables` names the tables that were left empty; it must last.
 */
void *guard_platform_get(void *get, bool takes_list, const char *empty_tables);
