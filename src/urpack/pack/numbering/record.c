#include "urpack/pack/numbering/record.h"

#include <stdint.h>

#include "lib/base/text.h"
#include "lib/model/manifest.h"

enum {
	RECORD_FORMAT = 1
};

const char *record_write(struct pool *pool, const struct release_record *record)
{
	json_t *object = json_pack(
		"{si ss ss ss ss s{ss*} ss* ss* sI sI so so sO*}", "format", RECORD_FORMAT, "name",
		record->name, "version", record->version, "release", record->release, "arch",
		record->arch, "floors", "glibc", record->glibc, "fingerprint", record->fingerprint,
		"library", record->library, "time", (json_int_t)record->time, "date",
		(json_int_t)record->date, "changes", json_names(record->changes), "notes",
		json_names(record->notes), "facts", record->facts);

	return json_format(pool, json_keep(pool, object));
}

/* rpm keeps times in 32 bits. */
static bool read_time(const json_t *object, const char *key, time_t *time)
{
	const json_t *value = json_object_get(object, key);

	*time = (time_t)json_integer_value(value);
	return json_is_integer(value) && *time >= 0 && *time < UINT32_MAX;
}

bool record_read(struct pool *pool, const json_t *object, struct release_record *record)
{
	*record = (struct release_record){
		.name = json_get_text(object, "name"),
		.version = json_get_text(object, "version"),
		.release = json_get_text(object, "release"),
		.arch = json_get_text(object, "arch"),
		.glibc = json_get_text(json_object_get(object, "floors"), "glibc"),
		.fingerprint = json_get_text(object, "fingerprint"),
		.library = json_get_text(object, "library"),
		.changes = json_get_names(pool, object, "changes"),
		.notes = json_get_names(pool, object, "notes"),
		.facts = json_object_get(object, "facts"),
	};
	if (json_integer_value(json_object_get(object, "format")) != RECORD_FORMAT)
		return false;
	if (!record->name || !record->version || !record->release || !record->arch)
		return false;
	if (!text_matches(record->version, "^[0-9][A-Za-z0-9.+~]*$") ||
	    !text_matches(record->release, PACKAGE_RELEASE_PATTERN))
		return false;
	FOR_EACH(change, record->changes)
		if (!text_is_line(*change))
			return false;
	return read_time(object, "time", &record->time) && read_time(object, "date", &record->date);
}

const char *record_full_version(struct pool *pool, const struct release_record *record)
{
	return text_format(pool, "%s-%s", record->version, record->release);
}
