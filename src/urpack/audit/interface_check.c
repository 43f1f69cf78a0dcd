/* The part of the audit that asks whether the library fits the release's loader. */
#include "urpack/audit/audit.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/oneapi/fit.h"

static void report(struct audit *audit, struct verdict verdict)
{
	const char *check = verdict.of_slots ? "slots" : "tables";

	if (verdict.answer == FIT_MISFIT)
		AUDIT_FAILURE(audit, check,
			      verdict.of_slots
				      ? "build it with 'urpack build' where that oneAPI is "
					"installed, from the source that 'urpack list' names"
				      : "build it from that release's source, or choose its own "
					"with --oneapi",
			      "%s", verdict.reason);
	if (verdict.answer == FIT_UNKNOWN)
		AUDIT_WARNING(
			audit, check,
			audit->request->oneapi
				? "run 'oneapi-ur doctor' on one node first"
				: "give --oneapi-root, or run 'oneapi-ur doctor' on one node first",
			"whether it fits is unknown: %s", verdict.reason);
}

static bool has_spare_slot(struct slot_maps maps)
{
	FOR_EACH(one, maps)
		if (strchr(one->map, '-'))
			return true;
	return false;
}

/* As they were measured, else as the manifest has them. Only Intel's loader has the spare ones. */
static struct slot_maps slots_of(struct pool *pool, const struct loader_interface *loader,
				 const struct release *release)
{
	struct slot_maps packed = { 0 };

	if (loader && loader->shown.maps.count)
		return loader->shown.maps;
	FOR_EACH(one, release->slots)
		LIST_ADD(pool, packed,
			 { one->table, names_join(pool, names_split(pool, one->map, "-"), "") });
	return loader && !loader->signature ? packed : release->slots;
}

/* With no guard, a library fits Intel's loader or an open-source one, where those differ. */
static const char *fitting_maker(const struct loader_interface *loader, struct slot_maps slots,
				 const struct release *release)
{
	if (loader && !loader->signature)
		return has_spare_slot(release->slots) ? "open-source" : "any";
	return has_spare_slot(slots) ? "intel" : "any";
}

static struct verdict judge_slots(struct audit *audit, struct measurement filled,
				  struct slot_maps loader)
{
	const char *misfit = unguarded_misfit(audit, filled.maps, loader);

	if (misfit)
		return (struct verdict){ FIT_MISFIT, misfit, .of_slots = true };
	if (loader.count && !filled.failure)
		return (struct verdict){ .answer = FIT_FITS };

	const char *why =
		text_format(audit->pool, "it has no guard, and its slots could not be measured: %s",
			    filled.failure ?: "those of the loader are not known");

	return (struct verdict){ FIT_UNKNOWN, why, .of_slots = true };
}

static struct slot_maps slots_of_guard(struct pool *pool, const struct guard_interface *guard)
{
	static const char letters[] = {
		[GUARD_SLOT_ALWAYS] = 'x', [GUARD_SLOT_OPTIONAL] = '+', [GUARD_SLOT_SPARE] = '-'
	};
	struct slot_maps maps = { 0 };

	for (const struct guard_table *table = guard->tables; table < guard->tables + guard->count;
	     table++) {
		char *map = pool_alloc(pool, table->count + 1);

		for (unsigned i = 0; i < table->count; i++)
			map[i] = letters[table->slots[i].kind];
		LIST_ADD(pool, maps, { table->name, map });
	}
	return maps;
}

static json_t *describe_layout(struct pool *pool, struct slot_maps maps, bool verified)
{
	json_t *slots = json_object();

	FOR_EACH(one, maps)
		json_object_set_new(slots, one->table, json_string(one->map));
	return json_keep(pool, json_pack("{sb so}", "verified", verified, "slots", slots));
}

void audit_interface(struct audit *audit, struct artifact *artifact)
{
	const struct audit_request *request = audit->request;
	const struct release *release = request->item.release;
	struct pool *pool = audit->pool;
	struct adapter_interface adapter =
		interface_of_adapter(pool, request->library, &audit->elf);
	struct loader_interface installed;
	const struct loader_interface *loader = request->oneapi ? &installed : NULL;

	if (request->oneapi)
		installed = interface_of_loader(pool, request->oneapi->loader, true);

	struct verdict verdict = fit_judge(pool, &adapter, loader, release);

	artifact->tables = adapter.tables;
	artifact->guarded = adapter.guard;
	if (adapter.guard) {
		/* A loader that does not say its release would let another release's adapter pass.
		 */
		if (verdict.answer != FIT_MISFIT && !text_equal(adapter.release, release->version))
			verdict = fit_judge(pool, &adapter, NULL, release);
		artifact->loader = "any";
		artifact->layout = describe_layout(pool, slots_of_guard(pool, adapter.guard),
						   adapter.guard->knows_intel);
	} else {
		struct measurement filled = unguarded_measure(audit, adapter.tables);
		struct slot_maps slots = slots_of(pool, loader, release);
		struct verdict by_slots = judge_slots(audit, filled, slots);

		if (verdict.answer == FIT_FITS ||
		    (verdict.answer == FIT_UNKNOWN && by_slots.answer == FIT_MISFIT))
			verdict = by_slots;
		artifact->loader = fitting_maker(loader, slots, release);
		artifact->layout = describe_layout(pool, filled.maps, verdict.answer == FIT_FITS);
	}
	report(audit, verdict);
}
