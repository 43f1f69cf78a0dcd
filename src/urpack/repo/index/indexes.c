#include "urpack/repo/index/indexes.h"

#include "lib/base/asset.h"
#include "lib/base/path.h"

void indexes_add(struct indexes *indexes, const char *path, struct bytes content)
{
	LIST_ADD(indexes->pool, indexes->files, (struct index_file){ path, content });
}

bool indexes_fill(struct pool *pool, const char *name, template_escaper *escape,
		  const struct template_value *values, const char **filled, struct error *err)
{
	return template_fill(pool,
			     asset_text(path_join(pool, "src/urpack/repo/index/templates", name)),
			     escape, values, filled, err);
}
