#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/model/manifest.h"
#include "urpack/model/release_status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_POOL struct pool pool = { 0 };
	struct error err = { 0 };
	struct manifest manifest;

	if (!manifest_parse(&pool, "fuzz.json", (struct bytes){ data, size }, &manifest, &err)) {
		if (!text_starts(err.cause, "fuzz.json: "))
			abort();
		return 0;
	}
	if (!text_is_line(manifest.package.vendor) || !text_is_line(manifest.package.maintainer))
		abort();
	FOR_EACH(item, manifest.items)
		if (!text_matches(item_package_name(&pool, &manifest.package, *item),
				  "^[-a-z0-9.]+$"))
			abort();
	FOR_EACH(release, manifest.releases) {
		if (!json_keep(&pool, release_json(release)))
			abort();
		FOR_EACH(patch, release->patches)
			if (!*patch->name || strchr(patch->name, '/') || !patch->pin.sha256)
				abort();
	}
	return 0;
}
