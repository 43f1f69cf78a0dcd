/*
 * The handshake of the adapter with a loader, which asks for one table after another and hands over
 * a pointer into one struct of its own for each. The distances between the pointers are the sizes
 * of its tables. But a loader with no other adapter copies each table at once, so the sizes are
 * needed at the first call: there the guard has the loader ask for all the others.
 *
 * A loader that is linked in exports no function to do that with. Each table is then written as the
 * loader's file predicts, and all are settled at the last call.
 */
#pragma once

#include "adapter/fit/description.h"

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
