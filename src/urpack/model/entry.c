#include "urpack/model/entry.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/backend.h"

#define FILE_NAME "[A-Za-z0-9][-A-Za-z0-9._+~]*"

#define AT(member) offsetof(struct entry, member)

/* Each is a pattern and the same in words. */
#define ANY_TEXT NULL, NULL
#define HEX "^[0-9a-fA-F]+$", "hexadecimal digits"
#define DOTTED "^[0-9]+(\\.[0-9]+)*$", "numbers with dots between them"
#define NAME_IN_WORDS "letters, digits and . _ + ~ -"

static const char *const kinds[] = { "rpm", "deb", "dsc", "installer", "tar", "wheel" };

static const struct field {
	const char *key;
	size_t offset;
	const char *pattern;
	const char *in_words;
} fields[] = {
	{ "path", AT(path), "^packages/([0-9a-f]+/)?" FILE_NAME "(![-A-Za-z0-9._+]+\\.whl)?$",
	  NAME_IN_WORDS },
	{ "sha256", AT(sha256), HEX },
	{ "input_sha256", AT(input_sha256), HEX },
	{ "key", AT(key), HEX },
	{ "signed_with", AT(signed_with), HEX },
	{ "name", AT(name), "^" FILE_NAME "$", NAME_IN_WORDS },
	{ "version", AT(version), "^[A-Za-z0-9][-A-Za-z0-9._+~:^!]*$", NAME_IN_WORDS " : ^ !" },
	{ "arch", AT(arch), "^[a-z0-9][-a-z0-9_]*$", "small letters, digits and _ -" },
	{ "control", AT(control), ANY_TEXT },
	{ "python", AT(python), "^[-A-Za-z0-9 .,*<>=!~+]*$", "version specifiers such as >=3.9" },
	{ "backend", AT(backend), "^[a-z]+$", "small letters" },
	{ "oneapi", AT(oneapi), "^[0-9]{4}\\.[0-9]{1,2}$", "a release such as 2025.3" },
	{ "machine", AT(machine), "^[a-z0-9_]+$", "small letters, digits and _" },
	{ "glibc", AT(glibc), DOTTED },
	{ "glibcxx", AT(glibcxx), DOTTED },
	{ "driver", AT(driver), DOTTED },
	{ "brings", AT(brings), ANY_TEXT },
	{ "keeps", AT(keeps), ANY_TEXT },
	{ "carries", AT(carries), HEX },
};

enum {
	LONGEST_FIELD = 240 /* a file name must leave room for its draft's */
};

static const char *value_of(const struct entry *entry, const struct field *field)
{
	return *(const char *const *)((const char *)entry + field->offset);
}

static bool is_complete(const struct entry *entry)
{
	bool indexed_by_apt = entry->kind == ENTRY_DEB || entry->kind == ENTRY_DSC;
	bool has_version = entry->kind != ENTRY_INSTALLER && entry->kind != ENTRY_TAR;

	return entry->path && entry->sha256 && (!indexed_by_apt || entry->control) &&
	       (!has_version || (entry->name && entry->version && entry->arch)) &&
	       (!entry->backend || (entry->oneapi && entry->machine));
}

bool entry_check(const struct entry *entry, struct error *err)
{
	const struct backend *backend;

	for (const struct field *field = fields; field < fields + COUNT(fields); field++) {
		const char *value = value_of(entry, field);

		if (value && field->pattern &&
		    (strlen(value) > LONGEST_FIELD || !text_matches(value, field->pattern)))
			return fail(err, "change it, or take the file out of the package directory",
				    "its %s cannot be published: expected %s, up to %d in all",
				    field->key, field->in_words, LONGEST_FIELD);
	}
	if (!is_complete(entry))
		return fail(err, "make it again", "it lacks a name, a version or an architecture");
	return !entry->backend || backend_find(entry->backend, &backend, err);
}

bool entry_is_generated(const struct entry *entry)
{
	return entry->brings || entry->carries;
}

json_t *entry_to_json(const struct entry *entry)
{
	json_t *object =
		json_pack("{ss sI}", "kind", kinds[entry->kind], "size", (json_int_t)entry->size);

	for (const struct field *field = fields; field < fields + COUNT(fields); field++)
		if (value_of(entry, field))
			json_object_set_new(object, field->key, json_text(value_of(entry, field)));
	if (entry->release)
		json_object_set(object, "release", entry->release);
	if (entry->withdrawn)
		json_object_set_new(object, "withdrawn", json_true());
	if (entry->withdrawn_alone)
		json_object_set_new(object, "withdrawn_alone", json_true());
	return object;
}

bool entry_from_json(const json_t *object, struct entry *entry, struct error *err)
{
	*entry = (struct entry){
		.size = (size_t)json_integer_value(json_object_get(object, "size")),
		.release = json_object_get(object, "release"),
		.withdrawn = json_is_true(json_object_get(object, "withdrawn")),
		.withdrawn_alone = json_is_true(json_object_get(object, "withdrawn_alone")),
	};
	for (const struct field *field = fields; field < fields + COUNT(fields); field++)
		*(const char **)((char *)entry + field->offset) = json_get_text(object, field->key);
	for (size_t kind = 0; kind < COUNT(kinds); kind++) {
		entry->kind = (enum entry_kind)kind;
		if (text_equal(kinds[kind], json_get_text(object, "kind")))
			return entry_check(entry, err);
	}
	return fail(err, NULL, "its kind is unknown");
}

const char *entry_distribution(struct pool *pool, const struct entry *entry)
{
	const char *version = entry->version;

	/* An installer or a tar has no version, and a wheel spells its version in Python's way. */
	if (!version || entry->kind == ENTRY_WHEEL)
		version = json_get_text(entry->release, "release");

	/* "stable" is the suite that apt's clients of no particular distribution read. */
	if (!version || text_ends(version, ".stable"))
		return NULL;
	if (strchr(version, '-'))
		version = strrchr(version, '-') + 1;
	return text_capture(pool, version, "^[0-9]+\\.([A-Za-z][A-Za-z0-9._+]*)$");
}
