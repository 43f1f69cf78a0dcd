/* What scripts read: SHA256SUMS, and manifest.json in the form of the installers' catalogue. */
#include "urpack/repo/index/indexes.h"

/* The signed copy holds the sums themselves, so a client never has to fetch a matching pair. */
bool sums_add(struct indexes *indexes, struct error *err)
{
	struct index_set set = reuse_begin(indexes, "SHA256SUMS", indexes->served, NULL);
	struct buffer sums = { .pool = indexes->pool };
	struct bytes signed_sums;

	if (reuse_try(indexes, &set))
		return true;
	FOR_EACH(entry, indexes->served)
		buffer_format(&sums, "%s  %s\n", entry->sha256, entry->path);
	indexes_add(indexes, "SHA256SUMS", buffer_bytes(&sums));
	if (indexes->signer) {
		if (!signer_sign(indexes->pool, indexes->signer, BY_FIRST_KEY, GPG_INLINE,
				 buffer_bytes(&sums), &signed_sums, err))
			return false;
		indexes_add(indexes, "SHA256SUMS.asc", signed_sums);
	}
	reuse_note(indexes, &set);
	return true;
}

/* One file for each backend, release and machine: the newest installer, where there is one. */
static struct entries choose_items(const struct indexes *indexes)
{
	static const int rank[] = {
		[ENTRY_INSTALLER] = 4, [ENTRY_TAR] = 3,	  [ENTRY_RPM] = 2,
		[ENTRY_DEB] = 1,       [ENTRY_WHEEL] = 0,
	};
	struct entries newest = entries_newest_adapters(indexes->pool, indexes->served);
	struct entries chosen = { 0 };

	FOR_EACH(entry, newest) {
		struct entry *rival = NULL;

		FOR_EACH(item, chosen)
			if (text_equal(item->backend, entry->backend) &&
			    text_equal(item->oneapi, entry->oneapi) &&
			    text_equal(item->machine, entry->machine))
				rival = item;
		if (!rival)
			LIST_ADD(indexes->pool, chosen, *entry);
		else if (rank[entry->kind] > rank[rival->kind])
			*rival = *entry;
	}
	return chosen;
}

/* OWNER.github.io/REPO gives the two names as GitHub has them; any other address, host and path. */
static json_t *new_catalogue(const struct indexes *indexes)
{
	struct pool *pool = indexes->pool;
	const char *url = indexes->base_url;
	const char *owner = text_capture(pool, url, "://([^./]+)\\.github\\.io(/|$)");
	const char *host = text_capture(pool, url, "://([^/]+)");
	const char *path = text_capture(pool, url, "://[^/]*/(.+)$");

	if (!owner)
		owner = host ? host : "localhost";
	return json_keep(pool, json_pack("{ss ss}", "owner", owner, "repo",
					 path ? path : indexes->listing->name));
}

bool catalogue_add(struct indexes *indexes, struct error *err)
{
	struct pool *pool = indexes->pool;
	json_t *catalogue = new_catalogue(indexes);
	json_t *items = json_keep(pool, json_array()), *releases = json_keep(pool, json_object());
	struct entries chosen = choose_items(indexes);
	struct manifest built_in;

	if (!manifest_load(pool, NULL, &built_in, err))
		return false;
	FOR_EACH(entry, chosen) {
		const struct backend *backend;
		const struct release *release;
		struct error unknown;

		if (!backend_find(entry->backend, &backend, err))
			return false;
		json_array_append_new(
			items, json_pack("{ss ss ss ss ss ss ss ss}", "vendor", backend->vendor,
					 "backend", backend->name, "oneapi_version", entry->oneapi,
					 "os", "linux", "arch", entry->machine, "tag",
					 text_format(pool, "v%s", entry->oneapi), "filename",
					 entry->path, "sha256", entry->sha256));
		/* An item of a release that is described nowhere would not load. */
		if (!manifest_release(&built_in, entry->oneapi, &release, &unknown))
			json_object_set_new(releases, entry->oneapi, json_object());
	}
	if (json_array_size(items))
		json_object_set(catalogue, "items", items);
	if (json_object_size(releases))
		json_object_set(catalogue, "releases", releases);
	indexes_add(indexes, "manifest.json", text_bytes(json_format(pool, catalogue)));
	return true;
}
