#include "urpack/repo/prune.h"

#include <string.h>
#include <time.h>

#include "lib/base/directory.h"
#include "lib/base/path.h"

struct sweep {
	struct pool *pool;
	const char *directory; /* from the top of the site */
	json_t *current; /* a set of paths */
	const json_t *retired_before;
	json_t *retired;
	struct names unused;
	time_t now;
};

static bool sweep_file(const struct directory_entry *file, void *data, struct error *err)
{
	struct sweep *sweep = data;
	const char *path = path_join(sweep->pool, sweep->directory, file->relative);
	const json_t *noted = json_object_get(sweep->retired_before, path);
	/* From the listing, because a checkout or a download gives every file a new time. */
	json_int_t since = noted ? json_integer_value(noted) : sweep->now;

	(void)err;
	if (S_ISDIR(file->info.st_mode) || json_object_get(sweep->current, path))
		return true;
	/* Whatever else is there, somebody else put there. */
	if (!text_matches(path, "^snapshots/[0-9a-f]{16}/|/\\.?[0-9a-f]{64}[^/]*$"))
		return true;
	if (text_ends(path, ".part") || since < sweep->now - PRUNE_AFTER_DAYS * 24L * 60 * 60)
		names_add(sweep->pool, &sweep->unused, path);
	else
		json_object_set_new(sweep->retired, path, json_integer(since));
	return true;
}

/* The former path of an rpm that was signed again. Its signature no longer holds, so it goes now.
 */
static void add_moved_packages(struct sweep *sweep, const struct listing *listing)
{
	const json_t *since;
	const char *path;

	json_object_foreach(listing->retired, path, since)
		if (text_matches(path, "^packages/([0-9a-f]+/)?[^/]+\\.rpm$") &&
		    !listing_find(listing, path))
			names_add(sweep->pool, &sweep->unused, path);
}

/* With the directories that this leaves empty. */
static bool remove_file(const char *top, const char *path, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	if (!directory_remove(path_join(&pool, top, path), err))
		return false;
	do
		path = path_parent(&pool, path);
	while (strchr(path, '/') && rmdir(path_join(&pool, top, path)) == 0);
	return true;
}

bool prune_site(const char *top, const struct indexes *indexes, struct listing *listing,
		struct error *err)
{
	static const char *const indexed[] = { "dists", "repodata", "snapshots" };
	struct pool *pool = indexes->pool;
	struct sweep sweep = {
		.pool = pool,
		.current = json_keep(pool, json_object()),
		.retired_before = listing->retired,
		.retired = json_keep(pool, json_object()),
		.now = time(NULL),
	};

	FOR_EACH(file, indexes->files)
		json_object_set_new(sweep.current, file->path, json_true());
	for (size_t i = 0; i < COUNT(indexed); i++) {
		const char *directory = path_join(pool, top, indexed[i]);

		sweep.directory = indexed[i];
		if (path_is_directory(directory) &&
		    !directory_walk(directory, sweep_file, &sweep, err))
			return false;
	}
	FOR_EACH(entry, listing->entries)
		if (entry->withdrawn)
			names_add(pool, &sweep.unused, entry->path);
	add_moved_packages(&sweep, listing);
	FOR_EACH(path, sweep.unused)
		if (!remove_file(top, *path, err))
			return false;
	listing->retired = sweep.retired;
	return true;
}
