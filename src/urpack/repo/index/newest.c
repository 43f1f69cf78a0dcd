#include "urpack/repo/index/newest.h"

#include <rpm/rpmlib.h>

#include "lib/base/text.h"
#include "urpack/repo/index/needs.h"

static bool replaces(struct pool *pool, const struct entry *entry, const struct entry *earlier)
{
	const char *ours = entry_distribution(pool, entry),
		   *theirs = entry_distribution(pool, earlier);
	int order = needs_compare(needs_of(entry), needs_of(earlier));

	if (ours && theirs && !text_equal(ours, theirs) && order)
		return order < 0;
	return !entry->version || !earlier->version ||
	       rpmvercmp(entry->version, earlier->version) > 0;
}

struct entries entries_newest_adapters(struct pool *pool, struct entries entries)
{
	json_t *positions = json_keep(pool, json_object());
	struct entries newest = { pool_alloc(pool, entries.count * sizeof(*entries.items)), 0 };

	FOR_EACH(entry, entries) {
		if (!entry->backend)
			continue;

		const char *package =
			text_format(pool, "%d %s %s %s %s", entry->kind, entry->backend,
				    entry->oneapi, entry->machine, entry->name ? entry->name : "");
		const json_t *position = json_object_get(positions, package);

		if (!position) {
			json_object_set_new(positions, package,
					    json_integer((json_int_t)newest.count));
			newest.items[newest.count++] = *entry;
			continue;
		}

		struct entry *rival = &newest.items[json_integer_value(position)];

		if (replaces(pool, entry, rival))
			*rival = *entry;
	}
	return newest;
}
