/* What the files of the guard share. driver_start.h is its header for the backends. */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "adapter/fit/function_tables.h"
#include "adapter/guard/driver_start.h"

#define GUARD_PUBLIC __attribute__((visibility("default")))

typedef int guard_table_function(unsigned version, void **table);

/* What the build generates from the source: the interface, and each table's function in order. */
extern char guard_interface_text[];
extern guard_table_function *const guard_source_functions[];

/* handshake.c */

/* The tables as the loader has them. From oneAPI 2025.3 it finds them through each handle. */
extern void *urpack_dispatch[GUARD_ALL_SLOTS];

/*
 * Fills a table for the loader whose code holds `address`. Gives the function that is to finish the
 * call: another adapter's when this one hands over, else one that only gives the result.
 */
guard_table_function *guard_fill_table(const char *name, unsigned version, void **table,
				       const void *address);

/* The last call must compile to a jump, so that another guard finds the loader as its caller. */
#define GUARD_EXPORT(name)                                                                         \
	GUARD_PUBLIC int urGet##name##ProcAddrTable(unsigned version, void **table)                \
	{                                                                                          \
		const void *caller = __builtin_return_address(0);                                  \
                                                                                                   \
		return guard_fill_table(#name, version, table, caller)(version, table);            \
	}

/*
 * Whether the loader whose code holds `address` is of this adapter's release. The guards of other
 * releases and versions call it, so its name and its meaning must stay.
 */
GUARD_PUBLIC int urpack_is_for_loader(const void *address);

/* dynamic_linker.c */

/* The loader that calls the guard. */
struct guard_caller {
	const void *object; /* as guard_object_at() gives it */
	char path[PATH_MAX];
	struct guard_loader loader; /* points into the loaded library */
};

/* Tells one library of the process from another. */
const void *guard_object_at(const void *address);

void guard_caller_read(const void *address, struct guard_caller *caller);

/*
 * Calls the loader's own function for a table, where it exports one. That asks each adapter for the
 * table, this one too. Beside other adapters it also gives the loader's functions, and `map` gets
 * an 'x' for each and a '-' for every other of its GUARD_MOST_SLOTS letters.
 */
void guard_caller_ask(const struct guard_caller *caller, unsigned version, const char *name,
		      char *map);

/* A library's urGet`name`ProcAddrTable, or NULL. */
guard_table_function *guard_table_function_of(void *library, const char *name);

/* The path by which this adapter was loaded. */
const char *guard_own_path(void);

/* A handle of this adapter, to be closed with dlclose(). */
void *guard_open_self(void);

/* Writes the path of `name` in the real directory of `file`. False when `file` is gone. */
bool guard_path_beside(const char *file, const char *name, char path[PATH_MAX]);

/*
 * Takes the next absolute directory off a list such as PATH, which may be NULL, and writes the path
 * of `name` in it. False at the end of the list.
 */
bool guard_next_path(const char **list, const char *name, char path[PATH_MAX]);

/* decline.c */

/* Writes the first slots of the few tables that it takes, which lie alike in every release. */
void guard_decline(const struct guard_loader *loader, const char *name, void **table);

/* An urAdapterGet that finds none. */
int guard_get_no_adapter(uint32_t capacity, void **adapters, uint32_t *count);

/* A handle of the adapter that this one hides from the caller, or NULL. It is never closed. */
void *guard_find_hidden(const struct guard_caller *caller, const void *address);

/* wrappers.c: each gives the function to put in the place of the source's `get`. */

typedef int guard_adapter_get(uint32_t capacity, void **adapters, uint32_t *count);

guard_adapter_get *guard_wrap_adapter_get(void *get, void *release);

/*
 * `takes_list`: it has the parameters of oneAPI 2025.2. `empty_tables` names the tables that were
 * left empty; it must last.
 */
void *guard_wrap_platform_get(void *get, bool takes_list, const char *empty_tables);

/* say.c */

/* Says, once in a process, that the adapter does not fit the loader at `path`. */
void guard_say_misfit(const char *release, const char *path, const char *reason);
