#include "urpack/builder/source/source_interface.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define OTHER_SOURCE "use the source that 'urpack list' names for that release"

/* The declarations in "struct TYPE { ... }". */
static struct names members_of(struct pool *pool, const char *header, const char *type)
{
	const char *start = strstr(header, text_format(pool, "struct %s {", type));
	struct names members = { 0 };

	start = start ? strchr(start, '{') + 1 : NULL;
	for (size_t size; start && start[size = strcspn(start, ";}")] == ';'; start += size + 1)
		names_add(pool, &members, pool_copy(pool, start, size));
	return members;
}

/* A member of the type ur_pfnNAME_t holds urNAME. Any other is a spare slot. */
static struct names slots_of(struct pool *pool, struct names members)
{
	struct names slots = { 0 };

	FOR_EACH(member, members) {
		const char *type = strstr(*member, "ur_pfn");
		const char *name = type ? type + strlen("ur_pfn") : NULL;

		names_add(pool, &slots,
			  name ? text_format(pool, "ur%.*s", (int)strcspn(name, "_"), name) : "_");
	}
	return slots;
}

static size_t count_letter(const char *map, char letter)
{
	size_t count = 0;

	for (; *map; map++)
		count += *map == letter;
	return count;
}

/* Adds the slots that the map has and the source lacks. A map that cannot be its own is ignored. */
static struct names apply_map(struct pool *pool, struct names slots, const char *map)
{
	size_t functions = 0, used = 0;
	struct names placed = { 0 };

	FOR_EACH(slot, slots)
		functions += !text_equal(*slot, "_");

	bool has_optional = functions > count_letter(map, 'x');

	for (; *map; map++) {
		const char *next = used < slots.count ? slots.items[used] : NULL;

		if (*map == '-' && !text_equal(next, "_")) {
			names_add(pool, &placed, "-");
		} else if (*map == '+' && !has_optional) {
			names_add(pool, &placed, "+");
		} else if (next) {
			names_add(pool, &placed,
				  *map == '+' ? text_format(pool, "+%s", next) : next);
			used++;
		} else {
			return slots;
		}
	}
	return used == slots.count ? placed : slots;
}

/* The manifest comes first: the installed loader may be an open-source one, copied over. */
static const char *map_for(const char *table, const struct release *release,
			   const struct loader_interface *loader)
{
	const char *described = slot_maps_find(release->slots, table);
	const char *shown = loader ? slot_maps_find(loader->shown.maps, table) : NULL;

	if (!shown || !strchr(shown, '-'))
		return described;
	if (described && strlen(described) == strlen(shown) &&
	    strcspn(described, "-") == strcspn(shown, "-"))
		return described;
	return shown;
}

static const char *describe(struct pool *pool, const char *header, const struct release *release,
			    const struct loader_interface *loader)
{
	bool measured_intel = loader && loader->signature && loader->shown.maps.count;
	struct names tables = members_of(pool, header, "ur_dditable_t");
	struct buffer text = { .pool = pool };

	buffer_format(&text, GUARD_INTERFACE_MARK "%s %s", release->version,
		      measured_intel || fit_knows_intel(release) ? "known" : "unknown");
	FOR_EACH(declaration, tables) {
		struct names words = names_split(pool, *declaration, " \t\r\n");

		if (words.count < 2)
			continue;

		const char *name = words.items[words.count - 1];
		const char *map = map_for(name, release, loader);
		struct names slots =
			slots_of(pool, members_of(pool, header, words.items[words.count - 2]));

		buffer_format(&text, " %s=%s", name,
			      names_join(pool, map ? apply_map(pool, slots, map) : slots, ","));
	}
	return buffer_text(&text);
}

/* Equal names and sizes do not prove an equal order. The runtime's list of functions has it. */
static bool check_order(struct pool *pool, const struct guard_interface *guard,
			const struct oneapi *oneapi, struct error *err)
{
	const char *path = oneapi_function_file(pool, oneapi);
	const char *list = path ? file_text(pool, path) : NULL;

	for (unsigned i = 0; list && i < guard->count; i++) {
		const struct guard_table *table = &guard->tables[i];
		const char *previous = list;

		for (const struct guard_slot *slot = table->slots;
		     slot < table->slots + table->count; slot++) {
			const char *at =
				slot->function
					? strstr(list, text_format(pool, "(%s)", slot->function))
					: NULL;

			if (at && at < previous)
				return fail(err, OTHER_SOURCE,
					    "the source has %s at another place in its table than "
					    "the oneAPI in %s",
					    slot->function, oneapi->prefix);
			previous = at ? at : previous;
		}
	}
	return true;
}

bool source_interface_read(struct pool *pool, const char *source_tree,
			   const struct release *release, const struct oneapi *oneapi,
			   const char **text, struct error *err)
{
	const char *path = path_find(pool, source_tree, "unified-runtime/include/ur_ddi.h",
				     "unified-runtime/include/*/ur_ddi.h", NULL);
	struct loader_interface installed;
	const struct loader_interface *loader = oneapi ? &installed : NULL;
	struct bytes header;

	if (!path)
		return fail(err, OTHER_SOURCE,
			    "the source has no ur_ddi.h in unified-runtime/include, and the guard "
			    "cannot be built without it");
	if (!file_read(pool, path, 16 << 20, &header, err))
		return false;
	if (oneapi)
		installed = interface_of_loader(pool, oneapi->loader, true);
	*text = describe(pool, header.data, release, loader);

	const struct guard_interface *guard = interface_find_guard(pool, text_bytes(*text));

	if (!guard)
		return fail(err, OTHER_SOURCE,
			    "the function tables in the source's ur_ddi.h cannot be read");

	struct adapter_interface adapter = interface_of_guard(pool, guard);
	struct verdict verdict = fit_judge(pool, &adapter, loader, release);

	if (verdict.answer == FIT_MISFIT)
		return fail(err, OTHER_SOURCE,
			    "an adapter from this source would not fit oneAPI %s: %s",
			    release->version, verdict.reason);
	return !oneapi || check_order(pool, guard, oneapi, err);
}
