#include "urpack/repo/index/indexes.h"

#include "lib/archive/limits.h"
#include "lib/base/asset.h"
#include "lib/base/digest.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/model/version.h"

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

struct index_set reuse_begin(const struct indexes *indexes, const char *name,
			     struct entries entries, const char *settings)
{
	struct digest *digest = digest_begin(indexes->pool);

	digest_add_field(digest, URPACK_VERSION);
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
