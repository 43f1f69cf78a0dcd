#include "node/flags/tuning.h"

#include "lib/base/asset.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "node/flags/store.h"

bool tuning_store(struct pool *pool, const struct backend *backend, const char *parent,
		  const char **flag, struct error *err)
{
	const struct backend_compiler *compiler = compiler_of(backend);
	const char *const sources[] = { compiler->tuning_options, compiler->tuning_header };
	struct wrapper wrapper = { .name = "tuning" };
	const char *directory;

	*flag = NULL;
	if (!compiler->tuning_options)
		return true;
	for (size_t i = 0; i < COUNT(sources); i++)
		LIST_ADD(pool, wrapper.files,
			 { path_name(sources[i]), NULL, text_bytes(asset_text(sources[i])) });
	if (!store_put(pool, &wrapper, parent, &directory, err))
		return false;
	*flag = text_format(pool, "--config=%s/%s", directory, path_name(compiler->tuning_options));
	return true;
}
