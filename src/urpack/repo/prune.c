#include "urpack/repo/prune.h"

#include <errno.h>
#include <string.h>

#include "lib/base/directory.h"
#include "lib/base/path.h"

enum {
	PRUNE_AFTER_DAYS = 7
};

struct sweep {
	struct pool *pool;
	const char *top;
	const char *directory; /* from the top of the site */
	json_t *current; /* a set of paths */
	const json_t *retired_before;
	json_t *retired;
	struct names unused;
	bool rpms_moved; /* an rpm's former path goes now, so the indexes that name it are useless
			  */
	time_t now;
	time_t date; /* of the indexes: later than `now` if the clock is behind */
};

static void retire(struct sweep *sweep, const char *path, json_int_t since)
{
	if (text_ends(path, ".part") || since < sweep->now - PRUNE_AFTER_DAYS * 24L * 60 * 60)
		names_add(sweep->pool, &sweep->unused, path);
	else
		json_object_set_new(sweep->retired, path, json_integer(since));
}

static bool sweep_file(const struct directory_entry *file, void *data, struct error *err)
{
	struct sweep *sweep = data;
	const char *path = path_join(sweep->pool, sweep->directory, file->relative);
	const json_t *noted = json_object_get(sweep->retired_before, path);
	/* From the listing, because a checkout or a download gives every file a new time. */
	json_int_t since = noted ? json_integer_value(noted) : sweep->date;

	(void)err;
	if (S_ISDIR(file->info.st_mode) || json_object_get(sweep->current, path))
		return true;
	/* These name withdrawn files, so nobody can still use them. */
	if (text_matches(path, SHARED_DIRECTORIES)) {
		if (text_matches(path, "/\\.[^/]+\\.part$") || indexes_is_marked(sweep->top, path))
			names_add(sweep->pool, &sweep->unused, path);
		return true;
	}
	/* Files with other names are not ours. Snapshots are left from before format 4. */
	if (text_matches(path, "^snapshots/[0-9a-f]{16}/|/\\.?[0-9a-f]{64}[^/]*$"))
		retire(sweep, path, sweep->rpms_moved && !text_starts(path, "dists/") ? 0 : since);
	return true;
}

static void retire_former_paths(struct sweep *sweep, const struct listing *listing)
{
	const json_t *since;
	const char *path;

	json_object_foreach(listing->retired, path, since) {
		if (!text_matches(path, "^packages/([0-9a-f]+/)?[A-Za-z0-9][^/]*$") ||
		    listing_find(listing, path))
			continue;
		retire(sweep, path, json_integer_value(since));
		sweep->rpms_moved |= !json_integer_value(since) && text_ends(path, ".rpm");
	}
}

/* Moves newly withdrawn files out of sight, and deletes the copies of those that were restored. */
static bool keep_withdrawn(const char *top, const struct listing *listing, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *directory = path_join(&pool, top, WITHDRAWN_DIRECTORY);
	struct names kept = path_glob(&pool, directory, "*"), wanted = { 0 };

	FOR_EACH(entry, listing->entries) {
		if (!entry->withdrawn || entry_is_generated(entry) || listing->mirror_of)
			continue;

		const char *from = path_join(&pool, top, entry->path);
		const char *to = path_join(&pool, directory, entry->sha256);

		names_add(&pool, &wanted, to);
		if (!path_is_file(from))
			continue;
		/* The mode keeps out a web server that serves the site's own directory. */
		if ((mkdir(directory, 0700) < 0 && errno != EEXIST) || rename(from, to) < 0)
			return fail_errno(err, "cannot write %s: %m", to);
	}
	kept = names_without(&pool, kept, wanted);
	FOR_EACH(path, kept)
		if (!directory_remove(*path, err))
			return false;
	if (kept.count)
		rmdir(directory);
	return true;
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

/* With each channel's copy, if it is an rpm. */
static bool remove_everywhere(const struct indexes *indexes, const char *path, struct error *err)
{
	FOR_EACH(channel, indexes->channels)
		if (channel->kind == ENTRY_RPM && channel->distribution &&
		    text_ends(path, ".rpm") &&
		    !remove_file(indexes->top, path_join(indexes->pool, channel->place, path), err))
			return false;
	return remove_file(indexes->top, path, err);
}

bool prune_site(const struct indexes *indexes, struct listing *listing, struct error *err)
{
	static const char *const indexed[] = { "dists",	 "repodata",  "channels", "snapshots",
					       "simple", "easybuild", "spack" };
	struct pool *pool = indexes->pool;
	const char *top = indexes->top;
	struct sweep sweep = {
		.pool = pool,
		.current = json_keep(pool, json_object()),
		.retired_before = listing->retired,
		.retired = json_keep(pool, json_object()),
		.top = top,
		.now = time(NULL),
		.date = indexes->date,
	};

	FOR_EACH(file, indexes->files)
		json_object_set_new(sweep.current, file->path, json_true());
	retire_former_paths(&sweep, listing);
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
	if (!keep_withdrawn(top, listing, err))
		return false;
	FOR_EACH(path, sweep.unused)
		if (!remove_everywhere(indexes, *path, err))
			return false;
	listing->retired = sweep.retired;
	return true;
}
