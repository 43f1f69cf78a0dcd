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

/* With no guard, a library fits Intel's loader or an open-source one, where those differ. */
static const char *fitting_maker(const struct loader_interface *loader,
				 const struct release *release)
{
	if (loader && !loader->signature)
		return has_spare_slot(release->slots) ? "open-source" : "any";
	return has_spare_slot(loader && loader->shown.maps.count ? loader->shown.maps
								 : release->slots)
		       ? "intel"
		       : "any";
}

static json_t *describe_layout(struct pool *pool, const struct adapter_interface *adapter,
			       bool verified)
{
	json_t *slots = json_object();

	for (unsigned i = 0; adapter->guard && i < adapter->guard->count; i++) {
		const struct guard_table *table = &adapter->guard->tables[i];

		json_object_set_new(slots, table->name, json_string(interface_map(pool, table)));
	}
	FOR_EACH(one, adapter->filled.maps)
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

	/* A loader that does not say its release would let another release's adapter pass. */
	if (verdict.answer != FIT_MISFIT && adapter.guard &&
	    !text_equal(adapter.release, release->version))
		verdict = fit_judge(pool, &adapter, NULL, release);
	report(audit, verdict);
	artifact->tables = adapter.tables;
	artifact->guarded = adapter.guard;
	artifact->loader = adapter.guard ? "any" : fitting_maker(loader, release);
	artifact->layout = describe_layout(pool, &adapter,
					   adapter.guard ? adapter.guard->knows_intel
							 : verdict.answer == FIT_FITS);
}
