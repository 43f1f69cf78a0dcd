#include "adapter/fit/function_tables.h"

#include <string.h>

static struct guard_slot read_slot(const char *word, int *source)
{
	bool optional = word[0] == '+';

	if (strcmp(word, "-") == 0)
		return (struct guard_slot){ GUARD_SLOT_SPARE, GUARD_NO_SOURCE, NULL };
	if (strcmp(word, "_") == 0)
		return (struct guard_slot){ GUARD_SLOT_SPARE, (*source)++, NULL };
	if (strcmp(word, "+") == 0)
		return (struct guard_slot){ GUARD_SLOT_OPTIONAL, GUARD_NO_SOURCE, NULL };
	return (struct guard_slot){ optional ? GUARD_SLOT_OPTIONAL : GUARD_SLOT_ALWAYS, (*source)++,
				    word + optional };
}

bool guard_interface_parse(char *text, struct guard_interface *interface)
{
	unsigned used = 0;

	strsep(&text, " ");
	interface->release = strsep(&text, " ");
	interface->count = 0;
	if (!text)
		return false;
	interface->knows_intel = strcmp(strsep(&text, " "), "known") == 0;
	while (text && interface->count < GUARD_MOST_TABLES) {
		struct guard_table *table = &interface->tables[interface->count++];
		char *slots = strsep(&text, " ");
		int source = 0;

		*table = (struct guard_table){ strsep(&slots, "="), interface->slots + used, 0 };
		for (; slots; table->count++) {
			if (used == GUARD_ALL_SLOTS || table->count == GUARD_MOST_SLOTS)
				return false;
			interface->slots[used++] = read_slot(strsep(&slots, ","), &source);
		}
	}
	return !text && interface->count;
}

const struct guard_table *guard_interface_table(const struct guard_interface *interface,
						const char *name)
{
	for (unsigned i = 0; i < interface->count; i++)
		if (strcmp(interface->tables[i].name, name) == 0)
			return &interface->tables[i];
	return NULL;
}

bool guard_is_experimental(const char *name)
{
	size_t size = strlen(name);

	return size > 3 && strcmp(name + size - 3, "Exp") == 0;
}

/* From oneAPI 2026.0, libsycl launches every kernel through an experimental function. */
bool guard_is_essential(const struct guard_table *table)
{
	return !guard_is_experimental(table->name) ||
	       guard_table_has(table, "urEnqueueKernelLaunchWithArgsExp");
}

bool guard_table_has(const struct guard_table *table, const char *function)
{
	for (unsigned i = 0; i < table->count; i++)
		if (table->slots[i].function && strcmp(table->slots[i].function, function) == 0)
			return true;
	return false;
}
