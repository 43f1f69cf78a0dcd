#include "lib/base/encoding.h"

#include <iconv.h>
#include <string.h>

#include "lib/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Both kinds of file start with a byte order mark or an ASCII character. NULL for 8-bit text. */
static const char *wide_encoding(struct bytes raw)
{
	const unsigned char *start = raw.data;

	if (raw.size < 4)
		return NULL;
	if (start[0] == 0 || start[0] == 0xfe)
		return start[1] == 0 ? "UTF-32BE" : "UTF-16BE";
	if (start[1] == 0 || start[0] == 0xff)
		return start[2] == 0 && start[3] == 0 ? "UTF-32LE" : "UTF-16LE";
	return NULL;
}

static bool convert(struct pool *pool, const char *encoding, struct bytes *content)
{
	size_t left = content->size, room = 2 * content->size;
	char *from = (char *)content->data, *start = pool_alloc(pool, room), *to = start;
	iconv_t converter = iconv_open("UTF-8", encoding);

	if (converter == (iconv_t)-1)
		return false;
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	*content = (struct bytes){ start, (size_t)(to - start) };
	return left == 0;
}

bool encoding_decode(struct pool *pool, struct bytes raw, const char **text, struct error *err)
{
	const char *encoding = wide_encoding(raw);

	if (encoding && !convert(pool, encoding, &raw))
		return fail(err, "save it as UTF-8 text", "it cannot be read as %s: %m", encoding);

	char *start = pool_copy(pool, raw.data, raw.size), *to = start;

	if (strlen(start) != raw.size)
		return fail(err, "save it as UTF-8 text", "it is not a text file");
	*text = start;
	while (text_starts(start, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	for (const char *from = start; *from; from++)
		if (!text_starts(from, "\r\n"))
			*to++ = (char)(*from == '\r' ? '\n' : *from);
	*to = '\0';
	return true;
}
