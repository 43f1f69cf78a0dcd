#include "lib/model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "lib/base/url.h"

enum kind {
	TEXT,
	VERSION, /* text that may be written as any number */
	NUMBERED, /* text that may be written as a whole number */
	SCHEMA_NUMBER,
	OBJECT,
	LIST,
	BY_RELEASE
};

struct shape_key {
	const char *key;
	const struct shape *shape;
	bool required;
};

struct shape {
	enum kind kind;
	const char *expected;
	const char *pattern; /* of any text; its first group is the value that is kept */
	bool any_case; /* TEXT: lowered first */
	const struct shape_key *fields; /* OBJECT */
	const struct shape *element; /* LIST and BY_RELEASE */
};

#define A_TEXT(words, expression)                                                                  \
	{                                                                                          \
		.kind = TEXT, .expected = words, .pattern = expression                             \
	}
#define A_WORD(words, expression)                                                                  \
	{                                                                                          \
		.kind = TEXT, .expected = words, .pattern = expression, .any_case = true           \
	}
#define A_VERSION(words, expression)                                                               \
	{                                                                                          \
		.kind = VERSION, .expected = words, .pattern = expression                          \
	}
#define A_LIST(of)                                                                                 \
	{                                                                                          \
		.kind = LIST, .expected = "a list in [ ]", .element = of                           \
	}
#define AN_OBJECT(...)                                                                             \
	{                                                                                          \
		.kind = OBJECT, .expected = "an object in { }",                                    \
		.fields = (const struct shape_key[]){ __VA_ARGS__, { 0 } }, .element = NULL,       \
	}
#define MAY(key, shape)                                                                            \
	{                                                                                          \
		key, &shape, false                                                                 \
	}
#define MUST(key, shape)                                                                           \
	{                                                                                          \
		key, &shape, true                                                                  \
	}

#define ONEAPI_VERSION "^[vV]?([0-9]{4}\\.[0-9]{1,2})(\\.[0-9]+)*$"

static const struct shape line = A_TEXT("a line of text", "^(.+)$");
static const struct shape word = A_WORD("a word", "^(.+)$");
static const struct shape url = A_TEXT("an https://, http:// or file:// address",
				       "^(([hH][tT][tT][pP][sS]?|file)://[^ ]+)$");
static const struct shape urls = A_LIST(&url);
static const struct shape sha256 = A_WORD("a SHA-256 of 64 hex digits", "^([0-9a-f]{64})$");
static const struct shape commit = A_WORD("a whole commit id of 40 hex digits", "^([0-9a-f]{40})$");
static const struct shape tag =
	A_TEXT("a git tag such as v6.3.0", "^([A-Za-z0-9][-A-Za-z0-9._+/]*)$");
static const struct shape oneapi = A_VERSION("a oneAPI release such as \"2025.3\"", ONEAPI_VERSION);
static const struct shape version =
	A_VERSION("a version such as \"12.2\"", "^([0-9]+(\\.[0-9]+)*)$");
static const struct shape soname =
	A_TEXT("a soname such as libumf.so.1", "^(libumf\\.so\\.[0-9]+)$");
static const struct shape table = A_TEXT("a table name such as Adapter", "^([A-Z][A-Za-z0-9]*)$");
static const struct shape tables = A_LIST(&table);
static const struct shape map = A_WORD("a row of x, - and + such as xx-x", "^([-x+]{0,127}[x+])$");
static const struct shape slot = AN_OBJECT(MUST("table", table), MUST("map", map));
static const struct shape slots = A_LIST(&slot);
static const struct shape checked = A_WORD("gpu, built, pinned or tag", "^(gpu|built|pinned|tag)$");
static const struct shape spec = A_TEXT("a conda-forge package such as umf=1.0.3",
					"^([a-z0-9_][-a-z0-9_.]*(=[-A-Za-z0-9_.*]+){0,2})$");
static const struct shape specs = A_LIST(&spec);
static const struct shape name = A_WORD("a package name of up to 60 letters, digits and hyphens",
					"^([a-z0-9][-a-z0-9]{0,58}[a-z0-9])$");
static const struct shape maintainer =
	A_TEXT("\"Name <user@host>\"", "^([^<>]+ <[^<>@ ]+@[^<>@ ]+>)$");
static const struct shape root = A_TEXT("an absolute path other than /", "^(/.*[^/])/*$");
static const struct shape roots = A_LIST(&root);
static const struct shape schema_number = { .kind = SCHEMA_NUMBER, .expected = "the number 1" };

static const struct shape date =
	A_TEXT("a date such as \"2026-03-31\"", "^(20[0-9]{2}-[0-9]{2}-[0-9]{2})$");
static const struct shape change = AN_OBJECT(MUST("date", date), MUST("text", line));
static const struct shape changelog = A_LIST(&change);
static const struct shape package_release = { .kind = NUMBERED,
					      .expected = "a release number such as 2 or \"1.el8\"",
					      .pattern = PACKAGE_RELEASE_PATTERN };
static const struct shape toolchain_kind = A_WORD("host or conda", "^(host|conda)$");
static const struct shape patch =
	AN_OBJECT(MAY("path", line), MAY("url", url), MUST("sha256", sha256), MAY("mirrors", urls));
static const struct shape patches = A_LIST(&patch);
static const struct shape mend = A_WORD("the name of a mend", "^([a-z0-9][-a-z0-9]*)$");
static const struct shape mend_names = A_LIST(&mend);
static const struct shape mends = AN_OBJECT(MAY("off", mend_names));

/* The keys from "vendor" on are those of the installers' catalogue. */
static const struct shape item =
	AN_OBJECT(MUST("backend", word), MUST("oneapi_version", oneapi),
		  MAY("release", package_release), MAY("toolchain", toolchain_kind),
		  MAY("changelog", changelog), MAY("vendor", line), MAY("os", word),
		  MAY("arch", word), MAY("tag", line), MAY("filename", line), MAY("sha256", line));
static const struct shape items = A_LIST(&item);
static const struct shape source =
	AN_OBJECT(MAY("tag", tag), MAY("commit", commit), MAY("git", url), MAY("url", url),
		  MAY("sha256", sha256), MAY("mirrors", urls));
static const struct shape umf =
	AN_OBJECT(MAY("version", version), MAY("soname", soname), MAY("conda", spec),
		  MAY("url", url), MAY("sha256", sha256), MAY("mirrors", urls));
static const struct shape range = AN_OBJECT(MAY("oldest", version), MAY("newest", version));
static const struct shape release = AN_OBJECT(
	MAY("source", source), MAY("umf", umf), MAY("cuda", range), MAY("tables", tables),
	MAY("slots", slots), MAY("checked", checked), MAY("stand_in", line),
	MAY("patches", patches), MAY("mends", mends), MAY("note", line), MAY("unavailable", line));
static const struct shape releases = { .kind = BY_RELEASE,
				       .expected = "an object with a key for each release",
				       .element = &release };
static const struct shape pin =
	AN_OBJECT(MUST("url", url), MUST("sha256", sha256), MAY("mirrors", urls));
static const struct shape pins = A_LIST(&pin);
static const struct shape cuda =
	AN_OBJECT(MAY("version", version), MAY("archives", pins), MAY("tracing_archives", pins));
static const struct shape conda =
	AN_OBJECT(MAY("compiler", specs), MAY("cuda", specs), MAY("cuda_tracing", specs));
static const struct shape toolchain = AN_OBJECT(MAY("cuda", cuda), MAY("conda", conda));
static const struct shape package =
	AN_OBJECT(MAY("name", name), MAY("maintainer", maintainer), MAY("vendor", line),
		  MAY("url", url), MAY("oneapi_roots", roots));
static const struct shape manifest = AN_OBJECT(
	MAY("schema", schema_number), MAY("items", items), MAY("default_release", oneapi),
	MAY("releases", releases), MAY("toolchain", toolchain), MAY("package", package),
	MAY("patches", patches), MAY("mends", mends), MAY("owner", line), MAY("repo", line));

enum {
	LONGEST_TEXT = 2048
};

const char *schema_oneapi_version(struct pool *pool, const char *text)
{
	return text_capture(pool, text_trim(pool, text), ONEAPI_VERSION);
}

/* Where a value stands, as "items[0].backend". */
static const char *place(const char *path)
{
	return *path ? path + (*path == '.') : "the top level";
}

static bool mismatch(struct pool *pool, const struct shape *shape, const char *path, json_t *value,
		     struct error *err)
{
	const char *found = json_is_object(value)  ? "an object"
			    : json_is_array(value) ? "a list"
						   : text_trim(pool, json_format(pool, value));

	if (shape == &url && json_is_string(value))
		found = url_is(json_string_value(value))
				? url_public(pool, json_string_value(value))
				: "something else";
	return fail(err, NULL, "%s: expected %s, found %.100s", place(path), shape->expected,
		    found);
}

static json_t *clean_value(struct pool *pool, const struct shape *shape, const char *path,
			   json_t *value, struct error *err);

/* People leave the quotes off a version. NULL for what cannot be read as text. */
static const char *as_text(struct pool *pool, const struct shape *shape, const json_t *value)
{
	if (shape->kind != TEXT && json_is_integer(value))
		return text_format(pool, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (shape->kind == VERSION && json_is_real(value))
		return text_capture(pool, text_format(pool, "%#.8g", json_real_value(value)),
				    "^([0-9]+\\.[0-9])0*$");
	return json_string_value(value);
}

static json_t *clean_text(struct pool *pool, const struct shape *shape, const char *path,
			  json_t *value, struct error *err)
{
	const char *text = as_text(pool, shape, value), *kept = NULL;

	if (text && (strlen(text) > LONGEST_TEXT || !text_is_line(text_trim(pool, text)))) {
		fail(err, "remove line breaks and control characters",
		     "%s: expected one line of at most %d bytes", place(path), LONGEST_TEXT);
		return NULL;
	}
	if (text && shape->any_case)
		text = text_lower(pool, text);
	if (text)
		kept = text_capture(pool, text_trim(pool, text), shape->pattern);
	if (!kept) {
		mismatch(pool, shape, path, value, err);
		return NULL;
	}
	return json_keep(pool, json_string(kept));
}

static bool find_field(struct pool *pool, const struct shape *shape, const char *path,
		       const char **key, const struct shape **inner, struct error *err)
{
	struct names known = { 0 };

	if (shape->kind == BY_RELEASE) {
		const char *written = *key;

		*inner = shape->element;
		*key = schema_oneapi_version(pool, written);
		return *key || fail(err, NULL, "%s: expected %s as the key, found '%.100s'",
				    place(path), oneapi.expected, written);
	}
	for (const struct shape_key *field = shape->fields; field->key; field++) {
		*inner = field->shape;
		if (text_equal(field->key, *key))
			return true;
		names_add(pool, &known, field->key);
	}
	return fail(err, names_advice(pool, known, *key), "%s: unknown key '%.100s'", place(path),
		    *key);
}

static bool clean_object(struct pool *pool, const struct shape *shape, const char *path,
			 json_t *object, json_t *clean, struct error *err)
{
	const char *written;
	json_t *value;

	json_object_foreach(object, written, value) {
		const char *key = written;
		const struct shape *inner = NULL;

		if (!find_field(pool, shape, path, &key, &inner, err))
			return false;
		if (json_object_get(clean, key))
			return fail(err, "keep one of them", "%s: two keys mean release %s",
				    place(path), key);
		value = clean_value(pool, inner, text_format(pool, "%s.%s", path, key), value, err);
		if (json_object_set(clean, key, value) < 0)
			return false;
	}
	for (const struct shape_key *field = shape->fields; field && field->key; field++)
		if (field->required && !json_object_get(clean, field->key))
			return fail(err, NULL, "%s: the key '%s' is missing; expected %s",
				    place(path), field->key, field->shape->expected);
	return true;
}

static bool clean_list(const struct shape *shape, const char *path, json_t *list, json_t *clean,
		       struct error *err)
{
	json_t *value;
	size_t index;

	json_array_foreach(list, index, value) {
		AUTO_POOL struct pool scratch = { 0 };
		const char *inner = text_format(&scratch, "%s[%zu]", path, index);

		if (json_array_append(clean,
				      clean_value(&scratch, shape->element, inner, value, err)) < 0)
			return false;
	}
	return true;
}

/* The result belongs to the pool; NULL on a mistake. */
static json_t *clean_value(struct pool *pool, const struct shape *shape, const char *path,
			   json_t *value, struct error *err)
{
	json_t *clean;

	if (shape->pattern)
		return clean_text(pool, shape, path, value, err);
	if (shape->kind == SCHEMA_NUMBER && json_number_value(value) == 1)
		return value;
	if (shape->kind == LIST && json_is_array(value)) {
		clean = json_keep(pool, json_array());
		return clean_list(shape, path, value, clean, err) ? clean : NULL;
	}
	if ((shape->kind == OBJECT || shape->kind == BY_RELEASE) && json_is_object(value)) {
		clean = json_keep(pool, json_object());
		return clean_object(pool, shape, path, value, clean, err) ? clean : NULL;
	}
	mismatch(pool, shape, path, value, err);
	return NULL;
}

static bool clean_document(struct pool *pool, json_t *document, json_t **clean, struct error *err)
{
	/* First, because a later schema's new keys would otherwise be reported as misspelt. */
	double number = json_number_value(json_object_get(document, "schema"));

	if (number > 1)
		return fail(err, "upgrade urpack", "schema: this urpack reads schema 1, found %g",
			    number);
	*clean = clean_value(pool, &manifest, "", document, err);
	return *clean != NULL;
}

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

bool schema_read(struct pool *pool, struct bytes content, json_t **clean, struct error *err)
{
	json_error_t syntax;
	const char *text;

	if (!encoding_decode(pool, content, &text, err))
		return false;

	json_t *document = json_keep(pool, json_loads(text, JSON_REJECT_DUPLICATES, &syntax));

	if (document)
		return clean_document(pool, document, clean, err);

	const char *remedy = syntax_remedy(text, syntax.text);
	char *near = strstr(syntax.text, " near '\"");

	/* The string that the parser quotes may be an address with a password. */
	if (near && strchr(near, ':'))
		*near = '\0';
	return fail(err, remedy, "line %d, column %d: %s", syntax.line, syntax.column, syntax.text);
}
