#include "urpack/model/listing.h"

#include "lib/base/file.h"
#include "lib/base/text.h"

#define RESTORE "restore it from the host or from a backup"
#define FINGERPRINT "^[0-9A-F]{40}([0-9A-F]{24})?$"

struct listing listing_new(struct pool *pool, const char *name, bool is_signed)
{
	return (struct listing){
		.name = name,
		.is_signed = is_signed,
		.keys = json_keep(pool, json_object()),
		.indexes = json_keep(pool, json_object()),
		.retired = json_keep(pool, json_object()),
		.positions = json_keep(pool, json_object()),
	};
}

struct listing listing_copy(struct pool *pool, const struct listing *listing)
{
	struct listing copy = *listing;

	copy.keys = json_keep(pool, json_copy(listing->keys));
	copy.positions = json_keep(pool, json_object());
	copy.entries = (struct entries){ 0 };
	FOR_EACH(entry, listing->entries)
		listing_add(pool, &copy, entry);
	return copy;
}

static bool read_keys(struct pool *pool, const json_t *document, struct listing *listing)
{
	const char *fingerprint;
	const json_t *value;
	size_t index;

	json_object_update(listing->keys, json_object_get(document, "keys"));
	json_object_foreach(listing->keys, fingerprint, value)
		if (!text_matches(fingerprint, FINGERPRINT) || !json_is_string(value))
			return false;
	json_array_foreach(json_object_get(document, "signing_keys"), index, value) {
		struct site_key key = { json_get_text(value, "key"),
					json_get_text(value, "signs_with"),
					json_is_true(json_object_get(value, "pinned")) };

		if (!key.fingerprint || !json_object_get(listing->keys, key.fingerprint) ||
		    !key.signs_with || !text_matches(key.signs_with, FINGERPRINT))
			return false;
		LIST_ADD(pool, listing->signing_keys, key);
	}
	listing->keys_date = (time_t)json_integer_value(json_object_get(document, "keys_date"));
	return true;
}

bool listing_parse(struct pool *pool, const char *path, struct bytes content,
		   struct listing *listing, struct error *err)
{
	json_t *files, *file, *keys, *retired;
	json_error_t syntax;
	const char *name;
	int is_signed;
	size_t index;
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
	listing->format = (int)format;
	listing->date = (time_t)json_integer_value(json_object_get(document, "date"));
	listing->base_url = json_get_text(document, "base_url");
	listing->mirror_of = json_get_text(document, "mirror_of");
	listing->publisher = json_object_get(document, "publisher");
	json_object_update(listing->retired, retired);
	json_object_update(listing->indexes, json_object_get(document, "indexes"));
	if (!read_keys(pool, document, listing))
		return fail(err, RESTORE, "%s is damaged: its keys cannot be read", path);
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

bool listing_load(struct pool *pool, const char *path, struct listing *listing, struct error *err)
{
	struct bytes content;

	return file_read(pool, path, LISTING_SIZE_LIMIT, &content, err) &&
	       listing_parse(pool, path, content, listing, err);
}

json_t *listing_to_json(struct pool *pool, const struct listing *listing)
{
	json_t *files = json_array(), *signing_keys = json_array();
	json_t *document = json_keep(
		pool, json_pack("{si ss sb sI ss* ss* sO*}", "format", LISTING_FORMAT, "name",
				listing->name, "signed", listing->is_signed, "date",
				(json_int_t)listing->date, "base_url", listing->base_url,
				"mirror_of", listing->mirror_of, "publisher", listing->publisher));

	FOR_EACH(entry, listing->entries)
		json_array_append_new(files, entry_to_json(entry));
	FOR_EACH(key, listing->signing_keys)
		json_array_append_new(signing_keys,
				      json_pack("{ss ss sb}", "key", key->fingerprint, "signs_with",
						key->signs_with, "pinned", key->is_pinned));
	json_object_set_new(document, "files", files);
	json_object_set_new(document, "signing_keys", signing_keys);
	json_object_set_new(document, "keys_date", json_integer(listing->keys_date));
	json_object_set(document, "keys", listing->keys);
	json_object_set(document, "indexes", listing->indexes);
	json_object_set(document, "retired", listing->retired);
	return document;
}

bool listing_save(const struct listing *listing, const char *path, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	return file_publish(path, 0644,
			    text_bytes(json_format(&pool, listing_to_json(&pool, listing))), err);
}

const struct site_key *listing_signing_key(const struct listing *listing, const char *fingerprint)
{
	FOR_EACH(key, listing->signing_keys)
		if (text_equal(key->fingerprint, fingerprint))
			return key;
	return NULL;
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
