#include "lib/model/release.h"

#include "lib/base/text.h"
#include "lib/model/schema.h"

const char *slot_maps_find(struct slot_maps maps, const char *table)
{
	FOR_EACH(one, maps)
		if (text_equal(one->table, table))
			return one->map;
	return NULL;
}

const struct release *releases_find(struct releases releases, const char *version)
{
	FOR_EACH(row, releases)
		if (text_equal(row->version, version))
			return row;
	return NULL;
}

bool releases_require(struct releases releases, const char *version, const struct release **release,
		      struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct release *found =
		releases_find(releases, schema_oneapi_version(&pool, version));
	struct names known = { 0 };

	if (found) {
		*release = found;
		return true;
	}
	FOR_EACH(row, releases)
		names_add(&pool, &known, row->version);
	return fail(err,
		    text_format(&pool,
				"use one of %s, or describe it under \"releases\" in a manifest",
				names_join(&pool, known, ", ")),
		    "unknown oneAPI release '%s'", version);
}
