#include "urpack/pack/licence.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/names.h"
#include "lib/base/text.h"

#define OUR_LICENCE "Apache-2.0"

/* Only the title counts: further down, a vendor's own terms may quote any other licence. */
static const char *identify(struct pool *pool, const char *text)
{
	const char *start = pool_copy(pool, text, strnlen(text, 400));
	const char *title = names_join(pool, names_split(pool, start, " \t\r\n="), " ");

	if (text_matches(title, "^[^.]* is under the Apache License v2\\.0 with LLVM Exceptions"))
		return "Apache-2.0 WITH LLVM-exception";
	if (text_starts(title, "Apache License Version 2.0"))
		return strstr(text, "LLVM Exceptions") ? "Apache-2.0 WITH LLVM-exception"
						       : "Apache-2.0";
	return "LicenseRef-see-licence-file";
}

struct licence licence_describe(struct pool *pool, struct bytes content)
{
	struct licence licence = { .text = asset_text("src/urpack/pack/templates/unknown-licence"),
				   .library = "LicenseRef-unknown" };

	if (content.size) {
		licence.text = pool_copy(pool, content.data, content.size);
		licence.library = identify(pool, licence.text);
	}
	licence.package = text_equal(licence.library, OUR_LICENCE)
				  ? OUR_LICENCE
				  : text_format(pool, "%s AND " OUR_LICENCE, licence.library);
	return licence;
}
