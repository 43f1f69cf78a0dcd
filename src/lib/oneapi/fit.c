#include "lib/oneapi/fit.h"

#include <string.h>

#include "lib/base/text.h"

#define FITS ((struct verdict){ .answer = FIT_FITS })
#define UNKNOWN(...)                                                                               \
	((struct verdict){ .answer = FIT_UNKNOWN, .reason = text_format(pool, __VA_ARGS__) })
#define MISFIT(...)                                                                                \
	((struct verdict){ .answer = FIT_MISFIT, .reason = text_format(pool, __VA_ARGS__) })

static struct verdict of_slots(struct verdict verdict, bool in_part)
{
	verdict.of_slots = true;
	verdict.in_part = in_part;
	return verdict;
}

bool fit_knows_intel(const struct release *release)
{
	return release && release->tables.count && release->slots.count;
}

static const char *or_none(struct pool *pool, struct names names)
{
	return names.count ? names_join(pool, names, " ") : "none";
}

static struct verdict compare_tables(struct pool *pool, const struct adapter_interface *adapter,
				     struct names wanted, const char *whose)
{
	struct names missing = names_without(pool, wanted, adapter->tables);
	struct names extra = names_without(pool, adapter->tables, wanted);

	if (!missing.count && !extra.count)
		return FITS;
	return MISFIT("its tables are not those of %s, %s (missing: %s; extra: %s)", whose,
		      adapter->guard ? "so it would decline to serve"
				     : "whose programs it would crash",
		      or_none(pool, missing), or_none(pool, extra));
}

/* As the guard does: by the table's size, then by what the loader shows beside other adapters. */
static struct verdict judge_table(struct pool *pool, const struct guard_interface *guard,
				  const struct guard_table *table,
				  const struct loader_interface *loader)
{
	const char *shown = slot_maps_find(loader->shown.maps, table->name);
	struct guard_evidence evidence = { shown ? (unsigned)strlen(shown) : 0, NULL };
	struct guard_layout layout;

	if (guard_lay_out(guard, table, loader->file, evidence, &layout))
		return FITS;
	if (!guard_is_experimental(table->name))
		return MISFIT("its table %s has other functions than that of %s, so it would "
			      "decline to serve",
			      table->name, loader->path);

	bool in_part = !guard_is_essential(table);
	const char *outcome = in_part ? "leave that table empty" : "decline to serve";

	evidence.map = shown;
	if (guard_lay_out(guard, table, loader->file, evidence, &layout))
		return of_slots(MISFIT("it was not built for the slots that %s has in the table %s "
				       "(%s), so it would %s unless another adapter is loaded",
				       loader->path, table->name, shown, outcome),
				in_part);
	return of_slots(MISFIT("its table %s is too short for %s, so it would %s", table->name,
			       loader->path, outcome),
			in_part);
}

static struct verdict judge_guarded(struct pool *pool, const struct guard_interface *guard,
				    const struct loader_interface *loader)
{
	struct verdict worst = FITS;

	for (unsigned i = 0; i < guard->count; i++) {
		struct verdict verdict = judge_table(pool, guard, &guard->tables[i], loader);

		if (verdict.answer == FIT_MISFIT && !verdict.in_part)
			return verdict;
		if (worst.answer == FIT_FITS)
			worst = verdict;
	}
	if (worst.answer != FIT_FITS || loader->shown.maps.count)
		return worst;
	if (loader->signature && !guard->knows_intel)
		return of_slots(UNKNOWN("it was built without knowing the slots of Intel's loader "
					"of oneAPI %s; it checks them when it is opened",
					guard->release),
				false);
	if (!loader->signature && !loader->file->function_count)
		return UNKNOWN(
			"%s does not show its functions; the adapter checks them when it is opened",
			loader->path);
	return FITS;
}

/* Only the places of the slots count, not whether each function is optional. */
static bool has_slots_of(const struct guard_table *table, const char *map)
{
	if (table->count != strlen(map))
		return false;
	for (unsigned i = 0; i < table->count; i++)
		if ((table->slots[i].kind == GUARD_SLOT_SPARE) != (map[i] == '-'))
			return false;
	return true;
}

static struct verdict judge_by_manifest(struct pool *pool, const struct adapter_interface *adapter,
					const struct release *release)
{
	if (adapter->release && !text_equal(adapter->release, release->version))
		return MISFIT("it is for oneAPI %s, not %s", adapter->release, release->version);

	const char *whose = text_format(pool, "oneAPI %s", release->version);
	struct verdict verdict = release->tables.count
					 ? compare_tables(pool, adapter, release->tables, whose)
					 : FITS;

	if (verdict.answer != FIT_FITS)
		return verdict;
	FOR_EACH(described, release->slots) {
		const struct guard_table *table =
			adapter->guard ? guard_interface_table(adapter->guard, described->table)
				       : NULL;

		if (table && !has_slots_of(table, described->map) && fit_knows_intel(release))
			return of_slots(MISFIT("its table %s has %u slots, which do not fit those "
					       "of %s (%s)",
					       table->name, table->count, whose, described->map),
					false);
	}
	if (fit_knows_intel(release))
		return FITS;
	return UNKNOWN("the manifest does not describe Intel's loader of %s%s", whose,
		       adapter->guard ? "; the adapter checks it when it is opened"
				      : ", and this library has no guard that would check it");
}

struct verdict fit_judge(struct pool *pool, const struct adapter_interface *adapter,
			 const struct loader_interface *loader, const struct release *release)
{
	if (!adapter->tables.count)
		return MISFIT("it exports no urGet*ProcAddrTable function");
	if (!loader)
		return judge_by_manifest(pool, adapter, release);
	if (loader->unreadable)
		return UNKNOWN("%s", loader->unreadable);
	if (adapter->machine && adapter->machine != loader->file->machine)
		return MISFIT("it is for another processor than %s", loader->path);
	if (adapter->release && loader->signature &&
	    !text_equal(adapter->release, loader->signature))
		return MISFIT("it is for oneAPI %s, and %s is of oneAPI %s", adapter->release,
			      loader->path, loader->signature);

	struct verdict verdict = compare_tables(pool, adapter, loader->tables, loader->path);

	if (verdict.answer != FIT_FITS)
		return verdict;
	/* Intel's libsycl shows only the names of its tables. The manifest has their sizes. */
	if (loader->file->linked_in && fit_knows_intel(release) &&
	    text_equal(loader->signature, release->version))
		return judge_by_manifest(pool, adapter, release);
	if (adapter->guard)
		verdict = judge_guarded(pool, adapter->guard, loader);
	if (verdict.answer != FIT_MISFIT && loader->shown.failure)
		return of_slots(UNKNOWN("the slots of %s could not be measured: %s", loader->path,
					loader->shown.failure),
				false);
	return verdict;
}
