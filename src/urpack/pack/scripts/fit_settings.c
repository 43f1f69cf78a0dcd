#include "urpack/pack/scripts/fit_settings.h"

#include "lib/base/text.h"
#include "lib/oneapi/interface.h"

/* interface_find_guard() has seen to it that no name needs quoting. */
static void add_list(struct buffer *out, const char *variable, struct names words)
{
	buffer_format(out, "%s='%s'\n", variable, names_join(out->pool, words, "\n"));
}

const char *fit_settings(struct pool *pool, const struct artifact *artifact)
{
	const struct guard_interface *guard = interface_find_guard(pool, artifact->library);
	struct names core = { 0 }, experimental = { 0 }, open_slots = { 0 };
	struct buffer out = { .pool = pool };

	for (unsigned i = 0; guard && i < guard->count; i++) {
		const struct guard_table *table = &guard->tables[i];

		for (const struct guard_slot *slot = table->slots;
		     slot < table->slots + table->count; slot++) {
			if (slot->function)
				names_add(pool,
					  guard_is_experimental(table->name) ? &experimental
									     : &core,
					  slot->function);
			else if (slot->kind == GUARD_SLOT_OPTIONAL)
				names_add(pool, &open_slots, table->name);
		}
	}
	buffer_format(&out, "GUARDED=%s\nVERIFIED=%s\n", guard ? "1" : "''",
		      json_is_true(json_object_get(artifact->layout, "verified")) ? "1" : "''");
	add_list(&out, "CORE_FUNCTIONS", core);
	add_list(&out, "EXPERIMENTAL_FUNCTIONS", experimental);
	add_list(&out, "OPEN_SLOTS", open_slots);
	return buffer_text(&out);
}
