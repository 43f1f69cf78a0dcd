#include "urpack/builder/backend/builder.h"

#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/system.h"

static void add_part(struct pool *pool, struct sdk *sdk, const char *name, const char *path)
{
	FOR_EACH(part, sdk->parts)
		if (text_equal(part->name, name))
			return;
	LIST_ADD(pool, sdk->parts, { name, path });
}

void sdk_add_header(struct pool *pool, struct sdk *sdk, const char *directory, const char *name)
{
	add_part(pool, sdk, path_join(pool, "include", name), path_join(pool, directory, name));
}

void sdk_add_library(struct pool *pool, struct sdk *sdk, const char *name, const char *path)
{
	add_part(pool, sdk, path_join(pool, "lib", name), path);
	names_add(pool, &sdk->libraries, path);
}

const char *sdk_find_library(struct pool *pool, const char *prefix, const char *name)
{
	return path_find(pool, prefix, text_format(pool, "lib/%s", name),
			 text_format(pool, "lib64/%s", name),
			 text_format(pool, "lib/%s-linux-gnu/%s", system_machine(pool), name),
			 NULL);
}

bool sdk_find(struct pool *pool, const struct sdk_shape *shape, const char *const *roots,
	      size_t count, struct sdk *sdk)
{
	for (size_t i = 0; i < count; i++) {
		const char *root = roots[i] ? path_real(pool, roots[i]) : NULL;

		if (!root)
			continue;

		const char *library = sdk_find_library(pool, root, shape->library);
		const char *include = path_join(pool, root, "include");

		if (!library || !path_find(pool, include, shape->marker, NULL))
			continue;
		*sdk = (struct sdk){ .root = root };
		sdk_add_library(pool, sdk, shape->library, library);
		for (const char *const *name = shape->directories; *name; name++)
			sdk_add_header(pool, sdk, include, *name);
		return true;
	}
	return false;
}
