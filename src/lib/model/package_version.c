#include "lib/model/package_version.h"

#include <string.h>

#include "lib/base/text.h"

/* The tilde of 2025.3~rc1 sorts before all else. */
static const char *sortable(struct pool *pool, const char *version)
{
	char *copy = text_copy(pool, version), *tilde = strchr(copy, '~');

	if (tilde)
		*tilde = ' ';
	return copy;
}

int package_version_compare(const char *one, const char *other)
{
	AUTO_POOL struct pool pool = { 0 };

	return strverscmp(sortable(&pool, one), sortable(&pool, other));
}
