/* The paragraphs of fields in which Debian describes packages. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/text.h"

struct deb822_field {
	const char *name;
	struct buffer value; /* after the colon, with its further lines and their newlines */
};

struct deb822_fields LIST_OF(struct deb822_field);

/* Reads exactly one paragraph, which may be untrusted. */
MUST_CHECK bool deb822_parse(struct pool *pool, const char *text, struct deb822_fields *fields,
			     struct error *err);

/* A field's value, trimmed or as it stands; NULL when there is none. Names are case-insensitive. */
const char *deb822_value(struct pool *pool, struct deb822_fields fields, const char *name);
const char *deb822_raw_value(struct deb822_fields fields, const char *name);

/* What a clear-signed text holds, or any other text as it is. The signature is not checked. */
const char *deb822_without_signature(struct pool *pool, const char *text);

/* The value of a Description field, with no newline at the end. */
const char *deb822_description(struct pool *pool, const char *summary, const char *description);

/* Appends "NAME: VALUE" and a newline; nothing for a NULL or empty value. */
void deb822_add_field(struct buffer *paragraph, const char *name, const char *value);
