#include "lib/model/receipt.h"

#include "lib/base/text.h"

static const char *const placers[] = {
	[RECEIPT_BY_HOOK] = "package",
	[RECEIPT_BY_INSTALLER] = "installer",
	[RECEIPT_BY_OWNING_PACKAGE] = "owning-package",
};

const char *receipt_file_name(struct pool *pool, const struct backend *backend)
{
	return text_format(pool, ".oneapi-ur-%s.receipt", backend->name);
}

/* The last line with that key counts, as it does on nodes. */
static const char *value_of(struct pool *pool, struct names lines, const char *key)
{
	const char *start = text_format(pool, "%s=", key), *value = NULL;

	FOR_EACH(line, lines)
		if (text_starts(*line, start))
			value = text_capture(pool, *line, "^[^=]*=(" RECEIPT_WORD ")$");
	return value;
}

bool receipt_read(struct pool *pool, const char *text, struct receipt *receipt)
{
	/* Nodes read no further either. */
	const char *head = text_format(pool, "%.8192s", text ? text : "");
	struct names lines = names_split(pool, head, "\r\n");
	const char *placer = value_of(pool, lines, "placed_by");

	*receipt = (struct receipt){
		.package = value_of(pool, lines, "package"),
		.oneapi_version = value_of(pool, lines, "oneapi"),
		.file_name = value_of(pool, lines, "file"),
		.sha256 = value_of(pool, lines, "sha256"),
	};
	for (size_t i = 0; i < COUNT(placers); i++)
		if (text_equal(placer, placers[i]))
			receipt->placed_by = (enum receipt_placer)i;
	return receipt->package && text_equal(value_of(pool, lines, "format"), "1");
}

const char *receipt_text(struct pool *pool, const struct receipt *receipt)
{
	return text_format(pool,
			   "format=1\npackage=%s\nplaced_by=%s\noneapi=%s\nfile=%s\nsha256=%s\n",
			   receipt->package, placers[receipt->placed_by], receipt->oneapi_version,
			   receipt->file_name, receipt->sha256);
}
