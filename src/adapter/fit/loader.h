/* What the file of a loader tells of it. The loader may be a part of libsycl or of a program. */
#pragma once

#include <stddef.h>

#include "adapter/fit/description.h"

struct guard_loader {
	unsigned machine;
	char release[8]; /* Intel's compiler signs what it builds: "2025.3"; else "" */
	char tables[GUARD_MOST_TABLES][40];
	unsigned table_count;
	/* The exported functions that have a slot. None where the loader is linked in. */
	const char *functions[GUARD_ALL_SLOTS];
	unsigned function_count;
};

/* Safe on any bytes, and points into them. False when they are no ELF file. */
bool guard_loader_read(const void *image, size_t size, struct guard_loader *loader);

bool guard_loader_has_table(const struct guard_loader *loader, const char *table);
bool guard_loader_exports(const struct guard_loader *loader, const char *function);
