#include "urpack/repo/index/indexes.h"

#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/model/version.h"
#include "urpack/archive/limits.h"
#include "urpack/io/digest.h"

void indexes_add(struct indexes *indexes, const char *path, struct bytes content)
{
	LIST_ADD(indexes->pool, indexes->files, (struct index_file){ path, content });
}

bool indexes_fill(struct pool *pool, const char *name, template_escaper *escape,
		  const struct template_value *values, const char **filled, struct error *err)
{
	return template_fill(pool,
			     asset_text(path_join(pool, "src/urpack/repo/index/templates", name)),
			     escape, values, filled, err);
}

bool indexes_add_filled(struct indexes *indexes, const char *path, const char *name,
			template_escaper *escape, const struct template_value *values,
			struct error *err)
{
	const char *text;

	if (!indexes_fill(indexes->pool, name, escape, values, &text, err))
		return false;
	indexes_add(indexes, path, text_bytes(text));
	return true;
}

const char *indexes_mark(struct pool *pool, const char *path)
{
	return text_format(pool, "urpack repo writes %s", path);
}

const char *indexes_link(struct pool *pool, const struct entry *entry)
{
	struct buffer link = { .pool = pool };

	for (const char *at = entry->path; *at; at++)
		buffer_format(&link, *at == '+' ? "%%%02X" : "%c", *at);
	return buffer_text(&link);
}

time_t indexes_read_date(const char *top)
{
	static const struct {
		const char *files, *field, *format;
	} places[] = {
		{ "dists/*/*Release", "\nDate: ([^\n]*)", "%a, %d %b %Y %H:%M:%S" },
		{ "repodata/repomd.xml", "<timestamp>([0-9]+)", NULL },
		{ "snapshots/*/repodata/repomd.xml", "<timestamp>([0-9]+)", NULL },
	};
	AUTO_POOL struct pool pool = { 0 };
	time_t latest = 0;

	for (size_t i = 0; i < COUNT(places); i++) {
		struct names files = path_glob(&pool, top, places[i].files);

		FOR_EACH(file, files) {
			const char *text = file_text(&pool, *file);
			const char *field =
				text ? text_capture(&pool, text, places[i].field) : NULL;
			struct tm parts = { 0 };
			time_t date = 0;

			if (field && !places[i].format)
				date = (time_t)strtoll(field, NULL, 10);
			else if (field && strptime(field, places[i].format, &parts))
				date = timegm(&parts);
			if (date > latest)
				latest = date;
		}
	}
	return latest;
}

struct index_set reuse_begin(const struct indexes *indexes, const char *name,
			     struct entries entries, const char *settings)
{
	struct digest *digest = digest_begin(indexes->pool);

	digest_add_field(digest, URPACK_VERSION);
	digest_add_field(digest, text_format(indexes->pool, "%d", LISTING_FORMAT));
	digest_add_field(digest, indexes->base_url);
	digest_add_field(digest, settings);
	if (indexes->signer) {
		digest_add(digest, indexes->public_keys.data, indexes->public_keys.size);
		FOR_EACH(key, indexes->signer->keys)
			digest_add_field(digest, key->signs_with);
	}
	FOR_EACH(entry, entries) {
		digest_add_field(digest, entry->path);
		digest_add_field(digest, entry->sha256);
	}
	return (struct index_set){ name, digest_end(indexes->pool, digest), indexes->files.count,
				   indexes->repomd.count };
}

bool reuse_try(struct indexes *indexes, const struct index_set *set)
{
	struct pool *pool = indexes->pool;
	const json_t *noted = json_object_get(indexes->listing->indexes, set->name);
	struct index_files found = { 0 };
	const json_t *sha256;
	const char *path;

	if (!text_equal(json_get_text(noted, "inputs"), set->inputs))
		return false;
	json_object_foreach(json_object_get(noted, "files"), path, sha256) {
		struct error to_be_made_again;
		struct bytes content;

		if (!file_read(pool, path_join(pool, indexes->top, path), READER_SIZE_LIMIT,
			       &content, &to_be_made_again) ||
		    !text_equal(digest_of(pool, content), json_string_value(sha256)))
			return false;
		LIST_ADD(pool, found, { text_copy(pool, path), content });
	}
	FOR_EACH(file, found)
		indexes_add(indexes, file->path, file->content);
	return found.count > 0;
}

static void note_files(struct pool *pool, json_t *noted, struct index_files files, size_t first)
{
	for (size_t i = first; i < files.count; i++)
		json_object_set_new(noted, files.items[i].path,
				    json_string(digest_of(pool, files.items[i].content)));
}

void reuse_note(const struct indexes *indexes, const struct index_set *set)
{
	json_t *files = json_object();

	note_files(indexes->pool, files, indexes->files, set->first_file);
	note_files(indexes->pool, files, indexes->repomd, set->first_repomd);
	json_object_set_new(indexes->listing->indexes, set->name,
			    json_pack("{ss so}", "inputs", set->inputs, "files", files));
}
