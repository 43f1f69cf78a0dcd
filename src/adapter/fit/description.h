/*
 * What an adapter knows of its own function tables. It is one line of text in the library, so that
 * urpack can read it from the file as well:
 *
 *   urpack-interface-1 RELEASE known|unknown TABLE=SLOT,SLOT,... TABLE=...
 *
 * "known" says that the slots of Intel's own loader were known to the build. The tables stand as in
 * the source's ur_dditable_t. A slot is one of:
 *
 *   urName    a function of the source
 *   +urName   the same, but only some loaders of the release have it
 *   +         a function that only some loaders have, and the source lacks
 *   -         a spare slot, which only Intel's loader has
 *   _         the same, and the source has it too
 *
 * The files of this directory are compiled into adapters too, so they use only the C library.
 */
#pragma once

#include <stdbool.h>

#define GUARD_INTERFACE_MARK "urpack-interface-1 "

enum {
	GUARD_MOST_TABLES = 64,
	GUARD_MOST_SLOTS = 128, /* of one table */
	GUARD_ALL_SLOTS = 1024,
	GUARD_NO_SOURCE = -1
};

struct guard_slot {
	enum {
		GUARD_SLOT_ALWAYS,
		GUARD_SLOT_OPTIONAL,
		GUARD_SLOT_SPARE
	} kind;
	int source; /* its place in the source's own table, or GUARD_NO_SOURCE */
	const char *function; /* NULL unless it is one of the source's */
};

struct guard_table {
	const char *name; /* "EnqueueExp" */
	const struct guard_slot *slots;
	unsigned count;
};

struct guard_interface {
	const char *release; /* "2025.3" */
	bool knows_intel;
	struct guard_table tables[GUARD_MOST_TABLES];
	unsigned count;
	struct guard_slot slots[GUARD_ALL_SLOTS];
};

/* Cuts `text` up, and the interface points into it. Safe on any text. */
bool guard_interface_parse(char *text, struct guard_interface *interface);

/* NULL when it has no such table. */
const struct guard_table *guard_interface_table(const struct guard_interface *interface,
						const char *name);

/* Whether the name of a table or of a function ends in "Exp". */
bool guard_is_experimental(const char *name);
