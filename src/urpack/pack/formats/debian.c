#include "urpack/pack/formats/debian.h"

#include "lib/base/asset.h"
#include "lib/base/template.h"

bool debian_copyright(struct pool *pool, const struct package *package, const char **copyright,
		      struct error *err)
{
	const struct template_value values[] = {
		{ "VENDOR", package->settings->vendor, NULL },
		{ "LICENCE", package->licence.library, NULL },
		{ "TEXT", package->licence.text, escape_nothing },
		{ 0 },
	};

	return template_fill(pool, asset_text("src/urpack/pack/templates/copyright"), escape_line,
			     values, copyright, err);
}
