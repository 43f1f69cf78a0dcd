#include "lib/base/asset.h"

#include <stdlib.h>

#include "lib/base/text.h"

const char *asset_text(const char *path)
{
	for (const struct asset *asset = assets; asset->path; asset++)
		if (text_equal(asset->path, path))
			return asset->content.data;
	fprintf(stderr, "urpack: %s is not built in\n", path);
	abort();
}
