/*
 * Whether an adapter fits a loader, and in which slot the loader expects each function. The guard
 * and urpack both decide it here. These files are compiled into adapters, so they use only the C
 * library.
 */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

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
 */
#define GUARD_INTERFACE_MARK "urpack-interface-1 "

/* The export of a guard that hands over to the adapter that it hides. Older guards do not. */
#define GUARD_RELEASE_QUERY "urpack_is_for_loader"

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

/* Whether the device is of no use without the table: a core one, or the one that launches. */
bool guard_is_essential(const struct guard_table *table);

bool guard_table_has(const struct guard_table *table, const char *function);

/* What a loader shows of itself. It may be a part of libsycl or of a program. */
struct guard_loader {
	unsigned machine; /* known only of a file */
	char release[8]; /* Intel's compiler signs what it builds: "2025.3"; else "" */
	char tables[GUARD_MOST_TABLES][40];
	unsigned table_count;
	bool linked_in; /* it exports no table function, as in libsycl from oneAPI 2026.2 */
	/* The exported functions that have a slot. None where the loader is linked in. */
	const char *functions[GUARD_ALL_SLOTS];
	unsigned function_count;
};

/* Safe on any bytes, and points into them. False when they are no ELF file. */
bool guard_loader_read(const void *data, size_t size, struct guard_loader *loader);

/* A library or program in this process, as dl_iterate_phdr() describes it. */
struct guard_object {
	Elf64_Addr base;
	const Elf64_Phdr *segments;
	unsigned count;
};

/*
 * Reads what is loaded, and points into that. The signature is never loaded, so it is taken from
 * the `data` of its file, unless that has been replaced since. `size` may be 0.
 */
void guard_loader_read_loaded(struct guard_object loaded, const void *data, size_t size,
			      struct guard_loader *loader);

bool guard_loader_has_table(const struct guard_loader *loader, const char *table);
bool guard_loader_exports(const struct guard_loader *loader, const char *function);

/* What has been seen of one table of a loader that runs. */
struct guard_evidence {
	unsigned size; /* in slots; 0 when unknown */
	const char *map; /* as long, with 'x' where the loader has a function; or NULL */
};

/* For each slot of the loader's table, its place in the source's own, or GUARD_NO_SOURCE. */
struct guard_layout {
	unsigned count;
	int sources[GUARD_MOST_SLOTS];
};

/* Whether the compiler's signature and the names of the tables are those of its release. */
bool guard_is_same_release(const struct guard_interface *interface,
			   const struct guard_loader *loader);

/*
 * False, with an empty layout, when there is no way to know the order. An experimental table may
 * lack functions of ours; a core table that does is another release's.
 */
bool guard_lay_out(const struct guard_interface *interface, const struct guard_table *table,
		   const struct guard_loader *loader, struct guard_evidence evidence,
		   struct guard_layout *layout);

/* Whether each function lies in the same slot in both. */
bool guard_layouts_agree(const struct guard_layout *one, const struct guard_layout *other);
