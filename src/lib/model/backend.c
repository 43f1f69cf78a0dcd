#include "lib/model/backend.h"

#include <string.h>
#include <strings.h>

#include "lib/base/text.h"

bool backend_find(const char *name, const struct backend **backend, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names known = { 0 };

	FOR_EACH(entry, backends) {
		const struct backend *row = *entry;

		if (strcasecmp(row->name, name) == 0) {
			*backend = row;
			return true;
		}
		names_add(&pool, &known, row->name);
	}
	return fail(err, names_advice(&pool, known, name), "unknown backend '%s'", name);
}

const char *backend_soname(struct pool *pool, const struct backend *backend)
{
	return text_format(pool, "libur_adapter_%s.so.0", backend->name);
}

bool backend_is_driver_library(const struct backend *backend, const char *soname)
{
	for (const char *const *stem = backend->driver_libraries; *stem; stem++)
		if (text_starts(soname, *stem))
			return true;
	return false;
}

bool backend_is_linked_in(const struct backend *backend, const char *release)
{
	return backend->linked_in_from && version_compare(release, backend->linked_in_from) >= 0;
}

bool backend_check_release(const struct backend *backend, const char *release, struct error *err)
{
	if (!backend_is_linked_in(backend, release))
		return true;
	return fail(err, "use that release as it is; it needs no package for this backend",
		    "oneAPI %s has its own %s adapter linked into libsycl, and would never open "
		    "another",
		    release, backend->title);
}
