/* The function tables of an adapter and of a loader, as their files show them. All in the pool. */
#pragma once

#include "adapter/fit/function_tables.h"
#include "lib/host/elf.h"
#include "lib/oneapi/slots.h"

struct adapter_interface {
	const struct guard_interface *guard; /* NULL for a library that has no guard */
	/* The guard's. Without a guard it is NULL, and the caller may put in what a record says. */
	const char *release;
	bool hands_over; /* to the adapter that it hides from a loader of another release */
	unsigned machine; /* 0 for a source */
	struct names tables; /* sorted; "Adapter" stands for urGetAdapterProcAddrTable */
};

struct loader_interface {
	const char *path;
	const char *unreadable; /* why nothing is known of it, or NULL */
	const struct guard_loader *file;
	const char *signature; /* "2025.3" where Intel built it, else NULL */
	struct names tables; /* sorted */
	struct measurement shown; /* empty unless it was loaded */
};

/* The guard's description in a library or in a text; NULL when there is none. */
const struct guard_interface *interface_find_guard(struct pool *pool, struct bytes image);

struct adapter_interface interface_of_guard(struct pool *pool, const struct guard_interface *guard);

/* It reads the bytes, and runs none of them. */
struct adapter_interface interface_of_adapter(struct pool *pool, struct bytes image,
					      const struct elf_facts *elf);

/* It reads the bytes, and points into them. `path` is only for messages. */
struct loader_interface interface_of_loader_image(struct pool *pool, const char *path,
						  struct bytes image);

/*
 * With `may_load`, a child also loads it, which shows the slots that no file shows. A loader that
 * is linked into libsycl would show none, so it is never loaded.
 */
struct loader_interface interface_of_loader(struct pool *pool, const char *path, bool may_load);
