#include "adapter/fit/function_tables.h"

#include <string.h>

/* A guess at which kinds of slot a loader has, of those that only some loaders have. */
struct variant {
	bool spare;
	bool optional; /* counts only where the loader's exports do not tell */
};

bool guard_is_same_release(const struct guard_interface *interface,
			   const struct guard_loader *loader)
{
	if (loader->release[0] && strcmp(loader->release, interface->release) != 0)
		return false;
	for (unsigned i = 0; i < interface->count; i++)
		if (!guard_loader_has_table(loader, interface->tables[i].name))
			return false;
	return loader->table_count == interface->count;
}

/* urEnqueueGraphExp belongs to EnqueueExp, and urEnqueueMemBufferRead to Enqueue. */
static const struct guard_table *table_of(const struct guard_interface *interface,
					  const char *function)
{
	bool experimental = guard_is_experimental(function);
	const struct guard_table *found = NULL;
	size_t longest = 0;

	for (unsigned i = 0; i < interface->count; i++) {
		const char *name = interface->tables[i].name;

		if (guard_is_experimental(name) != experimental)
			continue;

		size_t stem = strlen(name) - (experimental ? strlen("Exp") : 0);

		if (stem > longest && strncmp(function + strlen("ur"), name, stem) == 0) {
			found = &interface->tables[i];
			longest = stem;
		}
	}
	return found;
}

/* How many functions of that table the loader exports and the source lacks. */
static unsigned count_unknown_functions(const struct guard_interface *interface,
					const struct guard_table *table,
					const struct guard_loader *loader)
{
	unsigned count = 0;

	for (unsigned i = 0; i < loader->function_count; i++) {
		const char *function = loader->functions[i];

		/* The first letter spares most functions the search. */
		if (function[2] == table->name[0] && !guard_table_has(table, function) &&
		    table_of(interface, function) == table)
			count++;
	}
	return count;
}

static bool is_present(const struct guard_slot *slot, const struct guard_loader *loader,
		       struct variant variant)
{
	if (slot->kind == GUARD_SLOT_SPARE)
		return variant.spare;
	if (slot->function && loader->function_count)
		return guard_loader_exports(loader, slot->function);
	return slot->kind == GUARD_SLOT_ALWAYS || variant.optional;
}

/* False when the loader's exports rule the variant out. */
static bool try_variant(const struct guard_table *table, const struct guard_loader *loader,
			unsigned unknown, struct variant variant, struct guard_layout *layout)
{
	unsigned unnamed = 0;

	layout->count = 0;
	for (unsigned i = 0; i < table->count; i++) {
		const struct guard_slot *slot = &table->slots[i];

		if (is_present(slot, loader, variant)) {
			layout->sources[layout->count++] =
				slot->function ? slot->source : GUARD_NO_SOURCE;
			unnamed += slot->kind == GUARD_SLOT_OPTIONAL && !slot->function;
		} else if (slot->kind == GUARD_SLOT_ALWAYS && !guard_is_experimental(table->name)) {
			return false;
		}
	}
	return !loader->function_count || unnamed == unknown;
}

/* Moves the functions of a layout that has no spare slot to where the map has functions. */
static bool spread(struct guard_layout *layout, const char *map)
{
	struct guard_layout packed = *layout;
	unsigned used = 0;

	for (layout->count = 0; *map && layout->count < GUARD_MOST_SLOTS; map++) {
		if (*map == 'x' && used == packed.count)
			return false;
		layout->sources[layout->count++] =
			*map == 'x' ? packed.sources[used++] : GUARD_NO_SOURCE;
	}
	return !*map && used == packed.count;
}

static bool find_variant(const struct guard_table *table, const struct guard_loader *loader,
			 unsigned unknown, struct guard_evidence evidence,
			 struct guard_layout *layout)
{
	/* The likeliest variant comes first, because the first that fits is taken. */
	bool intel = loader->release[0] != '\0';
	const struct variant variants[] = {
		{ intel, true }, { intel, false }, { !intel, true }, { !intel, false }
	};

	for (size_t i = 0; i < sizeof(variants) / sizeof(variants[0]); i++) {
		if (evidence.map && variants[i].spare)
			continue;
		if (!try_variant(table, loader, unknown, variants[i], layout))
			continue;
		if (evidence.map && !spread(layout, evidence.map))
			continue;
		if (!evidence.size || layout->count == evidence.size)
			return true;
	}
	return false;
}

bool guard_lay_out(const struct guard_interface *interface, const struct guard_table *table,
		   const struct guard_loader *loader, struct guard_evidence evidence,
		   struct guard_layout *layout)
{
	/* The last table's size cannot be measured, so a second slot could overrun it. */
	bool may_overrun = table == &interface->tables[interface->count - 1] && table->count > 1 &&
			   guard_is_experimental(table->name) && !loader->function_count &&
			   !evidence.size;

	if (!may_overrun &&
	    find_variant(table, loader, count_unknown_functions(interface, table, loader), evidence,
			 layout))
		return true;
	layout->count = 0;
	return false;
}

static int source_at(const struct guard_layout *layout, unsigned slot)
{
	return slot < layout->count ? layout->sources[slot] : GUARD_NO_SOURCE;
}

bool guard_layouts_agree(const struct guard_layout *one, const struct guard_layout *other)
{
	for (unsigned slot = 0; slot < GUARD_MOST_SLOTS; slot++)
		if (source_at(one, slot) != source_at(other, slot))
			return false;
	return true;
}
