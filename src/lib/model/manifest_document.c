#include "lib/model/manifest_document.h"

#include <string.h>

#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "lib/model/schema.h"

static const char *syntax_remedy(const char *text, const char *complaint)
{
	if (strstr(complaint, "unable to decode") || strstr(complaint, "UTF-8"))
		return "save the file as UTF-8";
	if (strstr(complaint, "parsing depth"))
		return "check that it is a manifest";
	if (strstr(complaint, "duplicate"))
		return "keep one of the two keys";
	if (strstr(text, "\xe2\x80\x9c") || strstr(complaint, "near '''"))
		return "JSON needs plain double quotes";
	if (strstr(complaint, "near '\xc2\xa0'"))
		return "replace the no-break spaces with plain ones";
	if (strstr(complaint, "near '/'") || strstr(complaint, "near '#'"))
		return "JSON has no comments";
	if (strstr(complaint, "near '}'") || strstr(complaint, "near ']'"))
		return "JSON allows no comma after the last entry";
	return "a manifest is one JSON object; urpack(1) describes it";
}

bool manifest_document_read(struct pool *pool, struct bytes content, json_t **clean,
			    struct error *err)
{
	json_error_t syntax;
	const char *text;

	if (!encoding_decode(pool, content, &text, err))
		return false;

	json_t *document = json_keep(pool, json_loads(text, JSON_REJECT_DUPLICATES, &syntax));

	if (document)
		return schema_clean(pool, document, clean, err);

	const char *remedy = syntax_remedy(text, syntax.text);
	char *near = strstr(syntax.text, " near '\"");

	/* The string that the parser quotes may be an address with a password. */
	if (near && strchr(near, ':'))
		*near = '\0';
	return fail(err, remedy, "line %d, column %d: %s", syntax.line, syntax.column, syntax.text);
}

static bool changes(const json_t *over, const json_t *base, const char *key)
{
	const char *text = json_get_text(over, key);

	return text && !text_equal(text, json_get_text(base, key));
}

/* A pin's parts describe one thing, so those of the built-in pin must not vouch for another. */
static void forget_replaced_source(json_t *base, const json_t *over)
{
	json_t *source = json_object_get(base, "source");
	const json_t *given = json_object_get(over, "source");
	bool other_archive = json_get_text(source, "sha256") && changes(given, source, "sha256");
	bool other_commit = json_get_text(source, "commit") && changes(given, source, "commit");

	if (changes(given, source, "tag") || other_commit || other_archive) {
		json_object_clear(source);
		json_object_del(base, "checked");
		json_object_del(base, "stand_in");
		json_object_del(base, "note");
		json_object_del(base, "unavailable");
	} else if (changes(given, source, "url")) {
		json_object_del(source, "git");
	}
}

static void forget_replaced_umf(json_t *base, const json_t *over)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *umf = json_object_get(base, "umf");
	const json_t *given = json_object_get(over, "umf");

	if (!json_get_text(umf, "version") || !changes(given, umf, "version"))
		return;

	/* UMF's soname ends in its major version. */
	const char *major = text_capture(&pool, json_get_text(given, "version"), "^([0-9]+)");

	json_object_clear(umf);
	json_object_set_new(umf, "soname", json_string(text_format(&pool, "libumf.so.%s", major)));
}

void manifest_document_merge(json_t *base, json_t *over)
{
	const char *key;
	json_t *value;

	forget_replaced_source(base, over);
	forget_replaced_umf(base, over);
	json_object_foreach(over, key, value) {
		json_t *present = json_object_get(base, key);

		if (json_is_object(value) && json_is_object(present))
			manifest_document_merge(present, value);
		else
			json_object_set(base, key, value);
	}
}
