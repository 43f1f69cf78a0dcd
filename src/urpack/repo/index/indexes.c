#include "urpack/repo/index/indexes.h"

#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/model/version.h"
#include "urpack/archive/limits.h"
#include "urpack/io/digest.h"

void indexes_add(struct indexes *indexes, const char *path, struct bytes content)
{
	LIST_ADD(indexes->pool, indexes->files, { .path = path, .content = content });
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

bool indexes_is_marked(const char *top, const char *path)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = file_text(&pool, path_join(&pool, top, path));

	return text && strstr(text, indexes_mark(&pool, path));
}

const char *indexes_link(struct pool *pool, const struct entry *entry)
{
	struct buffer link = { .pool = pool };

	for (const char *at = entry->path; *at; at++)
		buffer_format(&link, *at == '+' ? "%%%02X" : "%c", *at);
	return buffer_text(&link);
}

struct index_set reuse_begin(const struct indexes *indexes, const char *name,
			     struct entries entries, const char *settings)
{
	struct digest *digest = digest_begin(indexes->pool);

	digest_add_field(digest, URPACK_VERSION);
	digest_add_field(digest, text_format(indexes->pool, "%d", LISTING_FORMAT));
	digest_add_field(digest, settings);
	if (indexes->signer) {
		digest_add(digest, indexes->signer->public_text.data,
			   indexes->signer->public_text.size);
		FOR_EACH(key, indexes->signer->keys)
			digest_add_field(digest, key->signs_with);
	}
	FOR_EACH(entry, entries) {
		digest_add_field(digest, entry->path);
		digest_add_field(digest, entry->sha256);
	}
	return (struct index_set){ name, digest_end(indexes->pool, digest), indexes->files.count };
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
		LIST_ADD(pool, found, { .path = text_copy(pool, path), .content = content });
	}
	FOR_EACH(file, found)
		indexes_add(indexes, file->path, file->content);
	return found.count > 0;
}

void reuse_note(const struct indexes *indexes, const struct index_set *set)
{
	json_t *files = json_object();

	for (size_t i = set->first_file; i < indexes->files.count; i++) {
		const struct index_file *file = &indexes->files.items[i];

		json_object_set_new(files, file->path,
				    json_string(file->copy_of
							? file->copy_of->sha256
							: digest_of(indexes->pool, file->content)));
	}
	json_object_set_new(indexes->listing->indexes, set->name,
			    json_pack("{ss so}", "inputs", set->inputs, "files", files));
}

struct indexes indexes_begin(struct pool *pool, const char *top, const struct listing *listing,
			     const struct signer *signer, time_t date)
{
	return (struct indexes){
		.pool = pool,
		.top = top,
		.listing = listing,
		.served = listing_served(pool, listing),
		.channels = channels_of(pool, listing),
		.base_url = listing->base_url,
		.date = date,
		.signer = signer,
	};
}

static void add_keys(struct indexes *indexes)
{
	struct index_set set = reuse_begin(indexes, "keys", (struct entries){ 0 }, NULL);

	indexes_add(indexes, "key.asc", indexes->signer->public_text);
	indexes_add(indexes, "key.gpg", indexes->signer->public_binary);
	reuse_note(indexes, &set);
}

/* It comes after every other set, since it holds their hashes. */
static bool add_signed_listing(struct indexes *indexes, struct error *err)
{
	struct pool *pool = indexes->pool;
	json_t *document = listing_to_json(pool, indexes->listing);
	json_t *other_sets = json_copy(indexes->listing->indexes);
	struct bytes message;

	json_object_del(other_sets, SIGNED_LISTING_FILE);
	json_object_set_new(document, "indexes", other_sets);
	json_object_set_new(document, "retired", json_object());
	json_object_del(document, "date");

	struct index_set set = reuse_begin(indexes, SIGNED_LISTING_FILE, (struct entries){ 0 },
					   json_format(pool, document));

	if (reuse_try(indexes, &set))
		return true;
	json_object_set_new(document, "date", json_integer(indexes->date));
	if (!signer_sign(pool, indexes->signer, BY_ALL_KEYS, GPG_MESSAGE,
			 text_bytes(json_format(pool, document)), &message, err))
		return false;
	indexes_add(indexes, SIGNED_LISTING_FILE, message);
	reuse_note(indexes, &set);
	return true;
}

bool indexes_add_signed(struct indexes *indexes, const char *packages_parent, struct error *err)
{
	if (indexes->signer)
		add_keys(indexes);
	return dnf_add(indexes, packages_parent, err) && apt_add(indexes, err) &&
	       sums_add(indexes, err) && (!indexes->signer || add_signed_listing(indexes, err));
}

bool indexes_add_unsigned(struct indexes *indexes, const struct manifest *manifest,
			  struct error *err)
{
	return clients_add(indexes, err) && simple_add(indexes, err) && recipes_add(indexes, err) &&
	       catalogue_add(indexes, err) && page_add(indexes, manifest, err);
}
