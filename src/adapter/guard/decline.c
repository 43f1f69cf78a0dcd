/*
 * How an adapter steps aside. An error from a table function will not do: the loaders up to oneAPI
 * 2025.2 count the library all the same, and any loader that has no other adapter hands the empty
 * table to the program. So it answers as an adapter that has nothing to offer.
 *
 * A loader opens only the first file of each name. So an adapter of another release first looks for
 * the one that it hides, and hands the loader over to that.
 */
#include "adapter/guard/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
	ADAPTER_INFO_BACKEND = 0
};

int guard_get_no_adapter(uint32_t capacity, void **adapters, uint32_t *count)
{
	(void)capacity, (void)adapters;
	if (count)
		*count = 0;
	return 0;
}

static int get_idle_adapter(uint32_t capacity, void **adapters, uint32_t *count)
{
	static void *idle_adapter;

	if (capacity && adapters)
		adapters[0] = &idle_adapter;
	if (count)
		*count = 1;
	return 0;
}

static int succeed(void)
{
	return 0;
}

static int get_last_error(void *adapter, const char **message, int32_t *error)
{
	(void)adapter;
	*message = "";
	*error = 0;
	return 0;
}

static int get_adapter_info(void *adapter, int what, size_t capacity, void *value, size_t *size)
{
	uint32_t answer = what == ADAPTER_INFO_BACKEND ? guard_backend.number : 1;

	(void)adapter;
	if (value && capacity >= sizeof(answer))
		memcpy(value, &answer, sizeof(answer));
	if (size)
		*size = sizeof(answer);
	return 0;
}

static int get_no_platform(void **adapters, uint32_t adapter_count, uint32_t capacity,
			   void **platforms, uint32_t *count)
{
	(void)adapters, (void)adapter_count;
	return guard_get_no_adapter(capacity, platforms, count);
}

void guard_decline(const struct guard_loader *loader, const char *name, void **table)
{
	void *const global[] = { get_idle_adapter, succeed, succeed, get_last_error,
				 get_adapter_info };
	/* Loaders that have an Adapter table use the four-argument urPlatformGet. */
	bool takes_list = !guard_loader_has_table(loader, "Adapter");

	if (strcmp(name, "Global") == 0)
		memcpy(table, global, sizeof(global));
	else if (strcmp(name, "Platform") == 0)
		table[0] = takes_list ? (void *)get_no_platform : (void *)succeed;
	else if (strcmp(name, "Adapter") == 0 && !guard_loader_has_table(loader, "Global"))
		table[0] = guard_get_no_adapter;
}

static bool exports_all_tables(void *library, const struct guard_loader *loader)
{
	for (unsigned i = 0; i < loader->table_count; i++)
		if (!guard_table_function_of(library, loader->tables[i]))
			return false;
	return loader->table_count > 0;
}

/* This adapter itself is passed over like any other of ours that is for another release. */
static void *open_if_usable(const char *path, const struct guard_loader *loader,
			    const void *address)
{
	void *library = dlopen(path, RTLD_LAZY);

	if (!library)
		return NULL;

	int (*is_for_loader)(const void *) = dlsym(library, GUARD_RELEASE_QUERY);

	if (exports_all_tables(library, loader) && (!is_for_loader || is_for_loader(address)))
		return library;
	dlclose(library);
	return NULL;
}

/* The loader goes on asking this file for each table, so this file must export them all. */
static bool can_hand_over(const struct guard_loader *loader)
{
	void *self = guard_open_self();
	bool complete = exports_all_tables(self, loader);

	if (self)
		dlclose(self);
	return complete;
}

void *guard_find_hidden(const struct guard_caller *caller, const void *address)
{
	const char *name = basename(guard_own_path());
	const char *directories = secure_getenv("LD_LIBRARY_PATH");
	char path[PATH_MAX];
	void *found = NULL;

	/* With that variable, the user has chosen this very file. */
	if (getenv("UR_ADAPTERS_FORCE_LOAD") || !can_hand_over(&caller->loader))
		return NULL;
	if (guard_path_beside(caller->path, name, path))
		found = open_if_usable(path, &caller->loader, address);
	while (!found && guard_next_path(&directories, name, path))
		found = open_if_usable(path, &caller->loader, address);
	return found;
}
