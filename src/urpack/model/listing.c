#include "urpack/model/listing.h"

#include "lib/base/file.h"
#include "lib/base/text.h"

#define RESTORE "restore it from the host or from a backup"

enum {
	LISTING_SIZE_LIMIT = 256 << 20
};

struct listing listing_new(struct pool *pool, const char *name, bool is_signed)
{
	return (struct listing){
		.name = name,
		.is_signed = is_signed,
		.keys = json_keep(pool, json_object()),
		.key_parts = json_keep(pool, json_object()),
		.indexes = json_keep(pool, json_object()),
		.retired = json_keep(pool, json_object()),
		.positions = json_keep(pool, json_object()),
	};
}

bool listing_load(struct pool *pool, const char *path, struct listing *listing, struct error *err)
{
	json_t *files, *file, *keys, *retired;
	struct bytes content;
	json_error_t syntax;
	const char *name;
	int is_signed;
	size_t index;

	if (!file_read(pool, path, LISTING_SIZE_LIMIT, &content, err))
		return false;

	json_t *document = json_keep(pool, json_loadb(content.data, content.size, 0, &syntax));

	if (!document)
		return fail(err, RESTORE, "%s is damaged: line %d: %s", path, syntax.line,
			    syntax.text);

	json_int_t format = json_integer_value(json_object_get(document, "format"));

	if (format > LISTING_FORMAT)
		return fail(err, "upgrade urpack",
			    "%s has format %lld; this urpack reads format %d", path,
			    (long long)format, LISTING_FORMAT);
	if (format < 1 ||
	    json_unpack(document, "{ss sb so so so}", "name", &name, "signed", &is_signed, "files",
			&files, "keys", &keys, "retired", &retired) < 0 ||
	    !json_is_array(files) || !text_matches(name, "^[a-z0-9][-a-z0-9]*$"))
		return fail(err, RESTORE, "%s is not the listing of a site", path);
	*listing = listing_new(pool, name, is_signed);
	listing->date = (time_t)json_integer_value(json_object_get(document, "date"));
	json_object_update(listing->keys, keys);
	json_object_update(listing->retired, retired);
	json_object_update(listing->key_parts, json_object_get(document, "key_parts"));
	json_object_update(listing->indexes, json_object_get(document, "indexes"));
	json_array_foreach(files, index, file) {
		struct entry entry;
		struct error cause;

		if (!entry_from_json(file, &entry, &cause))
			return fail(err, RESTORE, "%s is damaged: files[%zu]: %s", path, index,
				    cause.cause);
		listing_add(pool, listing, &entry);
	}
	return true;
}

bool listing_save(const struct listing *listing, const char *path, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	json_t *files = json_array();

	FOR_EACH(entry, listing->entries)
		json_array_append_new(files, entry_to_json(entry));

	json_t *document = json_pack("{si ss sb sI so sO sO sO sO}", "format", LISTING_FORMAT,
				     "name", listing->name, "signed", listing->is_signed, "date",
				     (json_int_t)listing->date, "files", files, "keys",
				     listing->keys, "key_parts", listing->key_parts, "indexes",
				     listing->indexes, "retired", listing->retired);

	return file_publish(path, 0644, text_bytes(json_format(&pool, json_keep(&pool, document))),
			    err);
}

void listing_add(struct pool *pool, struct listing *listing, const struct entry *entry)
{
	json_object_set_new(listing->positions, entry->path,
			    json_integer((json_int_t)listing->entries.count));
	LIST_ADD(pool, listing->entries, *entry);
}

struct entry *listing_find(const struct listing *listing, const char *path)
{
	const json_t *position = json_object_get(listing->positions, path);

	return position ? &listing->entries.items[json_integer_value(position)] : NULL;
}

void listing_move(struct listing *listing, struct entry *entry, const char *path)
{
	json_object_set_new(listing->positions, path, json_integer(entry - listing->entries.items));
	json_object_del(listing->positions, entry->path);
	entry->path = path;
}

bool listing_has_kind(const struct listing *listing, enum entry_kind kind)
{
	FOR_EACH(entry, listing->entries)
		if (entry->kind == kind)
			return true;
	return false;
}

struct entries listing_served(struct pool *pool, const struct listing *listing)
{
	struct entries served = { 0 };

	FOR_EACH(entry, listing->entries)
		if (!entry->withdrawn)
			LIST_ADD(pool, served, *entry);
	return served;
}
