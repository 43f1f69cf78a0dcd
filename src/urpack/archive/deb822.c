#include "urpack/archive/deb822.h"

#include <string.h>
#include <strings.h>

enum {
	FIELD_LIMIT = 200
};

const char *deb822_description(struct pool *pool, const char *summary, const char *description)
{
	struct buffer field = { .pool = pool };

	buffer_format(&field, "%s", summary);
	for (const char *line = description; *line;) {
		int size = (int)strcspn(line, "\n");

		buffer_format(&field, "\n %.*s%s", size, line, size ? "" : ".");
		line += size + (line[size] == '\n');
	}
	return buffer_text(&field);
}

void deb822_add_field(struct buffer *paragraph, const char *name, const char *value)
{
	if (value && *value)
		buffer_format(paragraph, "%s: %s\n", name, value);
}

const char *deb822_raw_value(struct deb822_fields fields, const char *name)
{
	FOR_EACH(field, fields)
		if (strcasecmp(field->name, name) == 0)
			return buffer_text(&field->value);
	return NULL;
}

const char *deb822_value(struct pool *pool, struct deb822_fields fields, const char *name)
{
	const char *raw = deb822_raw_value(fields, name);

	return raw ? text_trim(pool, raw) : NULL;
}

static bool is_plain_line(struct pool *pool, const char *line)
{
	char *spaced = text_copy(pool, line);

	for (char *tab = spaced; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return text_is_line(spaced) && line[strspn(line, " \t")];
}

static bool add_line(struct pool *pool, struct deb822_fields *fields, const char *line)
{
	if (!is_plain_line(pool, line))
		return false;
	if (*line != ' ' && *line != '\t') {
		const char *name = text_capture(pool, line, "^([A-Za-z][-A-Za-z0-9_]*):");

		if (!name || deb822_raw_value(*fields, name) || fields->count == FIELD_LIMIT)
			return false;
		LIST_ADD(pool, *fields, (struct deb822_field){ name, { .pool = pool } });
		line += strlen(name) + 1;
	}
	if (fields->count)
		buffer_format(&fields->items[fields->count - 1].value, "%s\n", line);
	return fields->count > 0;
}

bool deb822_parse(struct pool *pool, const char *text, struct deb822_fields *fields,
		  struct error *err)
{
	char *rest = text_trim(pool, text);

	*fields = (struct deb822_fields){ 0 };
	for (unsigned number = 1; rest; number++)
		if (!add_line(pool, fields, strsep(&rest, "\n")))
			return fail(err, "make it again",
				    "line %u of its control file: expected one paragraph of up to "
				    "%d different fields, in UTF-8",
				    number, FIELD_LIMIT);
	return true;
}

const char *deb822_without_signature(struct pool *pool, const char *text)
{
	const char *start = strstr(text, "\n\n");
	const char *end = start ? strstr(start, "\n-----BEGIN PGP SIGNATURE-----") : NULL;

	if (!text_starts(text, "-----BEGIN PGP SIGNED MESSAGE-----") || !end)
		return text;
	return pool_copy(pool, start, (size_t)(end - start));
}
