/*
 * How an adapter steps aside. An error from a table function will not do: the loaders up to oneAPI
 * 2025.2 count the library all the same, and any loader that has no other adapter hands the empty
 * table to the program. So it answers as an adapter that has nothing to offer.
 */
#include "adapter/guard/internal.h"

#include <string.h>

enum {
	ADAPTER_INFO_BACKEND = 0
};

int guard_get_no_adapter(uint32_t room, void **adapters, uint32_t *count)
{
	(void)room, (void)adapters;
	if (count)
		*count = 0;
	return 0;
}

static int get_idle_adapter(uint32_t room, void **adapters, uint32_t *count)
{
	static void *idle_adapter;

	if (room && adapters)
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

static int get_adapter_info(void *adapter, int what, size_t room, void *value, size_t *size)
{
	uint32_t answer = what == ADAPTER_INFO_BACKEND ? guard_backend.number : 1;

	(void)adapter;
	if (value && room >= sizeof(answer))
		memcpy(value, &answer, sizeof(answer));
	if (size)
		*size = sizeof(answer);
	return 0;
}

static int get_no_platform(void **adapters, uint32_t adapter_count, uint32_t room, void **platforms,
			   uint32_t *count)
{
	(void)adapters, (void)adapter_count;
	return guard_get_no_adapter(room, platforms, count);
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
