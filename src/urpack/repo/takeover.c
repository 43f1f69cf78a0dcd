#include "urpack/repo/takeover.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "urpack/repo/intake/reader.h"

static time_t read_date(const char *top)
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

/* NULL for a site with neither rpms nor debs, which has no client that holds its address. */
static const char *read_address(struct pool *pool, const struct site *site)
{
	static const char *const places[][2] = {
		{ "sources", "\nURIs: ([^\n]+)/\n" },
		{ "repo", "\nmirrorlist=([^\n]+)/mirrorlist\n" },
		{ "repo", "\nbaseurl=([^\n]+)/\n" },
	};
	const char *address = NULL;

	for (size_t i = 0; i < COUNT(places) && !address; i++) {
		const char *text = file_text(pool, text_format(pool, "%s/%s.%s", site->top,
							       site->listing.name, places[i][0]));

		address = text ? text_capture(pool, text, places[i][1]) : NULL;
	}
	return address;
}

/* key.gpg holds the keys in their order, and the signed sums show which subkey signed. */
static bool read_signing_keys(struct pool *pool, struct site *site, struct error *err)
{
	const char *sums = file_text(pool, path_join(pool, site->top, "SHA256SUMS.asc"));
	struct gpg_message message = { 0 };
	struct bytes exported;
	struct gpg_keys keys;

	if (!file_map(pool, path_join(pool, site->top, "key.gpg"), &exported, err) ||
	    !gpg_setup(err) || !gpg_read_keys(pool, exported, &keys, err) ||
	    (sums && !gpg_verify(pool, exported, text_bytes(sums), &message, err)))
		return false;
	FOR_EACH(key, keys) {
		struct site_key known = { .fingerprint = (*key)->subkeys->fpr };

		FOR_EACH(signature, message.signatures)
			if (text_equal(signature->key, known.fingerprint))
				known.signs_with = signature->made_by;
		if (json_get_text(site->listing.keys, known.fingerprint))
			LIST_ADD(pool, site->listing.signing_keys, known);
	}
	return true;
}

bool takeover_recall(struct pool *pool, struct site *site, struct error *err)
{
	struct listing *listing = &site->listing;

	if (!listing->format || listing->format == LISTING_FORMAT)
		return true;
	if (!listing->date)
		listing->date = read_date(site->top);
	listing->base_url = read_address(pool, site);
	json_object_clear(listing->indexes);
	if (path_is_file(path_join(pool, site->top, "key.gpg")))
		return read_signing_keys(pool, site, err) || fail_in(err, "%s/key.gpg", site->top);

	const char *fingerprint;
	const json_t *key;

	/* A publish that was killed may have left only the listing. */
	json_object_foreach(listing->keys, fingerprint, key)
		LIST_ADD(pool, listing->signing_keys, { .fingerprint = fingerprint });
	return true;
}

bool takeover_rename(struct pool *pool, struct site *site, struct error *err)
{
	FOR_EACH(entry, site->listing.entries) {
		AUTO_POOL struct pool scratch = { 0 };
		struct bytes content;

		if (entry->kind != ENTRY_RPM || entry->withdrawn || !strchr(entry->path, '+'))
			continue;

		const char *path = path_join(pool, path_parent(pool, entry->path),
					     path_name(reader_path(pool, path_name(entry->path))));

		if (!listing_find(&site->listing, path) &&
		    (!site_read_rpm(&scratch, site, entry, &content, err) ||
		     !site_move_rpm(site, entry, path, content, time(NULL), err)))
			return fail_in(err, "%s", path);
	}
	return true;
}
