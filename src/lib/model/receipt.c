#include "lib/model/receipt.h"

#include <string.h>

#include "lib/base/sha256.h"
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

const char *receipt_start_sha256(struct pool *pool, struct bytes adapter)
{
	if (adapter.size > RECEIPT_START_SIZE)
		adapter.size = RECEIPT_START_SIZE;
	return sha256_hex(pool, adapter);
}

const char *receipt_placer_name(enum receipt_placer placer)
{
	return placers[placer];
}

/* RECEIPT_WORD, spelt out: compiling that expression for each line would slow every hook. */
static const char *word_or_null(const char *text)
{
	static const char allowed[] = "-.+_~0123456789abcdefghijklmnopqrstuvwxyz"
				      "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	size_t size = strspn(text, allowed);

	return size && size <= 200 && !text[size] && !strchr("-.+_~", *text) ? text : NULL;
}

/* The last line with that key counts. */
static const char *value_of(struct pool *pool, struct names lines, const char *key)
{
	const char *start = text_format(pool, "%s=", key), *value = NULL;

	FOR_EACH(line, lines)
		if (text_starts(*line, start))
			value = word_or_null(*line + strlen(start));
	return value;
}

static struct receipt_files previous_files(struct pool *pool, struct names lines)
{
	struct receipt_files files = { 0 };

	FOR_EACH(line, lines) {
		struct names parts = names_split(pool, *line, "=:");

		if (parts.count == 3 && text_equal(parts.items[0], "previous") &&
		    word_or_null(parts.items[1]) && word_or_null(parts.items[2]))
			LIST_ADD(pool, files, { .name = parts.items[2], .sha256 = parts.items[1] });
	}
	return files;
}

bool receipt_read(struct pool *pool, const char *text, struct receipt *receipt)
{
	const char *head = text_format(pool, "%.*s", RECEIPT_SIZE_LIMIT, text ? text : "");
	struct names lines = names_split(pool, head, "\r\n");
	const char *placer = value_of(pool, lines, "placed_by");
	const char *format = value_of(pool, lines, "format");

	*receipt = (struct receipt){
		.package = value_of(pool, lines, "package"),
		.version = value_of(pool, lines, "version"),
		.oneapi_version = value_of(pool, lines, "oneapi"),
		.file_name = value_of(pool, lines, "file"),
		.sha256 = value_of(pool, lines, "sha256"),
		.start_sha256 = value_of(pool, lines, "start"),
		.unified = value_of(pool, lines, "unified") != NULL,
		.previous = previous_files(pool, lines),
	};
	for (size_t i = 0; i < COUNT(placers); i++)
		if (text_equal(placer, placers[i]))
			receipt->placed_by = (enum receipt_placer)i;
	return receipt->package && (text_equal(format, "1") || text_equal(format, "2"));
}

/*
 * The hooks of urpack 0.2 compare no versions, but they leave any format other than 1 alone. So
 * format 2 keeps them from replacing a newer build. They never replace an owning package's files.
 */
static int format_of(const struct receipt *receipt)
{
	return receipt->version && receipt->placed_by != RECEIPT_BY_OWNING_PACKAGE ? 2 : 1;
}

const char *receipt_text(struct pool *pool, const struct receipt *receipt)
{
	struct buffer text = { .pool = pool };

	buffer_format(&text, "format=%d\npackage=%s\n", format_of(receipt), receipt->package);
	if (receipt->version)
		buffer_format(&text, "version=%s\n", receipt->version);
	buffer_format(&text, "placed_by=%s\noneapi=%s\nfile=%s\nsha256=%s\n",
		      placers[receipt->placed_by], receipt->oneapi_version, receipt->file_name,
		      receipt->sha256);
	if (receipt->start_sha256)
		buffer_format(&text, "start=%s\n", receipt->start_sha256);
	if (receipt->unified)
		buffer_format(&text, "unified=1\n");
	FOR_EACH(file, receipt->previous)
		buffer_format(&text, "previous=%s:%s\n", file->sha256, file->name);
	return buffer_text(&text);
}
