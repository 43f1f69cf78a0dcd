#include "lib/base/encoding.h"

#include <string.h>

#include "lib/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool encoding_decode(struct pool *pool, struct bytes raw, const char **text, struct error *err)
{
	*text = pool_copy(pool, raw.data, raw.size);
	if (strlen(*text) != raw.size)
		return fail(err, "convert it to UTF-8, as with 'iconv -f UTF-16 -t UTF-8'",
			    "it holds NUL bytes, as UTF-16 and UTF-32 text does");
	if (text_starts(*text, BYTE_ORDER_MARK))
		*text += strlen(BYTE_ORDER_MARK);
	return true;
}
