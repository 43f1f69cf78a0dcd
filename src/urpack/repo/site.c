#include "urpack/repo/site.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include <linux/fs.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "urpack/io/digest.h"

#define LOCK_FILE ".urpack-lock"
#define WORK_DIRECTORY ".urpack-work"
/* Those in which only the files with indexes_mark() are ours. */
#define SHARED_DIRECTORIES "^(simple|easybuild|spack)/"

enum {
	PRUNE_AFTER_DAYS = 7
};

static void close_site(void *resource)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct site *site = resource;
	struct error left_for_next_run;
	bool removed = !site->keep_work && directory_remove(site->work, &left_for_next_run);

	(void)removed;
	unlink(path_join(&pool, site->top, LOCK_FILE));
	close(site->lock);
}

/* Without a listing nothing here is ours, so nothing may be in the way. */
static bool check_unused(struct pool *pool, const struct site *site, struct error *err)
{
	const char *name = site->listing.name;
	const char *ours =
		text_format(pool,
			    "^(packages|repodata|snapshots|dists|mirrorlist(-.+)?|index\\.html|"
			    "manifest\\.json|key\\.(asc|gpg)|SHA256SUMS(\\.asc)?|"
			    "%s(-.+)?\\.(repo|sources))$",
			    name);
	struct names present;

	if (!directory_list(pool, site->top, &present, err))
		return false;
	FOR_EACH(file, present)
		if (text_matches(*file, ours))
			return fail(err,
				    "choose an empty --output, or restore " LISTING_FILE
				    " if this is a site of urpack's",
				    "%s has no " LISTING_FILE ", and its %s would be overwritten",
				    site->top, *file);
	return true;
}

static bool move_packages_in(const struct site *site, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *packages = path_join(&pool, site->top, "packages");

	FOR_EACH(entry, site->listing.entries) {
		const char *from = path_join(&pool, site->work, entry->path);
		const char *to = path_join(&pool, site->top, entry->path);
		const char *directory = path_parent(&pool, to);

		if (entry->withdrawn || !path_is_file(from) || path_link_target(&pool, from))
			continue;
		if (!directory_create(directory, err))
			return false;
		if (rename(from, to) < 0)
			return fail_errno(err, "cannot write %s: %m", to);
		if (!text_equal(directory, packages) && !directory_sync(directory, err))
			return false;
	}
	return !path_is_directory(packages) || directory_sync(packages, err);
}

bool site_open(struct pool *pool, const char *path, struct listing fresh, struct site **opened,
	       struct error *err)
{
	struct site *site = *opened = pool_alloc(pool, sizeof(*site));
	const char *top = path_absolute(pool, path);
	const char *listing = path_join(pool, top, LISTING_FILE);

	*site = (struct site){ top, path_join(pool, top, WORK_DIRECTORY), fresh, true, -1 };
	if (!directory_create(top, err) ||
	    !file_lock(path_join(pool, top, LOCK_FILE), &site->lock, err))
		return false;
	pool_defer(pool, close_site, site);
	if (!(path_is_file(listing) ? listing_load(pool, listing, &site->listing, err)
				    : check_unused(pool, site, err)) ||
	    !move_packages_in(site, err))
		return false;
	site->keep_work = false;
	return directory_remove(site->work, err) &&
	       directory_create(path_join(pool, site->work, "packages"), err);
}

bool site_gather(const struct site *site, struct error *err)
{
	FOR_EACH(entry, site->listing.entries) {
		AUTO_POOL struct pool pool = { 0 };
		const char *path = path_join(&pool, site->top, entry->path), *sha256 = NULL;
		const char *link = path_join(&pool, site->work, entry->path);

		if (entry->withdrawn)
			continue;
		if (path_is_file(path) && !digest_of_file(&pool, path, &sha256, err))
			return false;
		/* Indexing it as it is now would put our signature on whatever changed it. */
		if (!text_equal(sha256, entry->sha256))
			return fail(err,
				    text_format(&pool, "restore it, or pass --withdraw %s",
						strchr(entry->path, '/') + 1),
				    "the published %s %s", path,
				    sha256 ? "has changed" : "is gone");
		if (entry->kind != ENTRY_RPM)
			continue;
		if (!directory_create(path_parent(&pool, link), err))
			return false;
		if (symlink(path, link) < 0)
			return fail_errno(err, "cannot create %s: %m", link);
	}
	return true;
}

static bool has_content(const char *path, struct bytes content)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes present;
	struct error absent;

	return file_map(&pool, path, &present, &absent) && present.size == content.size &&
	       memcmp(present.data, content.data, content.size) == 0;
}

/* A file that is already right keeps its time, and so is not uploaded again. */
static struct index_files changed_files(struct pool *pool, const char *top,
					struct index_files files)
{
	struct index_files changed = { 0 };

	FOR_EACH(file, files)
		if (!has_content(path_join(pool, top, file->path), file->content))
			LIST_ADD(pool, changed, *file);
	return changed;
}

static bool is_marked_as_ours(const char *top, const char *path)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = file_text(&pool, path_join(&pool, top, path));

	return text && strstr(text, indexes_mark(&pool, path));
}

static bool check_replaceable(const char *top, struct index_files files, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(file, files)
		if (text_matches(file->path, SHARED_DIRECTORIES) &&
		    path_is_file(path_join(&pool, top, file->path)) &&
		    !is_marked_as_ours(top, file->path))
			return fail(err, "move that one away",
				    "%s has a %s that urpack did not publish", top, file->path);
	return true;
}

static bool write_files(const char *top, struct index_files files, time_t date, struct error *err)
{
	/* A web server answers "not modified" for a file that is older than the client's copy. */
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = date } };

	FOR_EACH(file, files) {
		AUTO_POOL struct pool pool = { 0 };
		const char *path = path_join(&pool, top, file->path);

		if (!file_publish(path, 0644, file->content, err))
			return false;
		if (date > time(NULL) && utimensat(AT_FDCWD, path, times, 0) < 0)
			return fail_errno(err, "cannot set the time of %s: %m", path);
	}
	return true;
}

static bool is_unsupported(int cause)
{
	return cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP || cause == EPERM;
}

/* Exchanges the whole directory, so that repomd.xml and its signature always match. */
static bool replace_repomd(const struct site *site, struct index_files repomd, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *live = path_join(&pool, site->top, "repodata");
	const char *next = path_join(&pool, site->work, "repodata");
	struct names names;
	bool linked = true;

	if (!directory_list(&pool, live, &names, err) || !directory_create(next, err))
		return false;
	FOR_EACH(name, names)
		if (linked && **name != '.')
			linked = link(path_join(&pool, live, *name),
				      path_join(&pool, next, *name)) == 0;
	if (linked && !write_files(site->work, repomd, site->listing.date, err))
		return false;
	if (linked && syscall(SYS_renameat2, AT_FDCWD, next, AT_FDCWD, live, RENAME_EXCHANGE) == 0)
		return directory_sync(site->top, err);
	/* NFS cannot exchange directories. Clients of the mirror list are safe there too. */
	if (is_unsupported(errno))
		return write_files(site->top, repomd, site->listing.date, err);
	return fail_errno(err, "cannot replace %s: %m", live);
}

struct sweep {
	struct pool *pool;
	const char *top;
	const char *directory; /* from the top of the site */
	json_t *current; /* a set of paths */
	const json_t *retired_before;
	json_t *retired;
	struct names unused;
	time_t now;
	time_t date; /* of the indexes: later than `now` if the clock is behind */
};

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
		if (text_matches(path, "/\\.[^/]+\\.part$") || is_marked_as_ours(sweep->top, path))
			names_add(sweep->pool, &sweep->unused, path);
		return true;
	}
	/* Files with other names are not ours. */
	if (!text_matches(path, "^snapshots/[0-9a-f]{16}/|/\\.?[0-9a-f]{64}[^/]*$"))
		return true;
	if (text_ends(path, ".part") || since < sweep->now - PRUNE_AFTER_DAYS * 24L * 60 * 60)
		names_add(sweep->pool, &sweep->unused, path);
	else
		json_object_set_new(sweep->retired, path, json_integer(since));
	return true;
}

/* The former path of an rpm that was signed again. Clients refuse that file, so it goes now. */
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

/*
 * Withdrawn packages go at once. An index that was replaced is noted in the listing, and stays for
 * PRUNE_AFTER_DAYS, for clients and caches that hold the file which names it.
 */
static bool prune_site(const char *top, const struct indexes *indexes, struct listing *listing,
		       struct error *err)
{
	static const char *const indexed[] = { "dists",	 "repodata",  "snapshots",
					       "simple", "easybuild", "spack" };
	struct pool *pool = indexes->pool;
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

bool site_commit(struct site *site, const struct indexes *indexes, struct error *err)
{
	const char *listing = path_join(indexes->pool, site->top, LISTING_FILE);
	struct index_files changed = changed_files(indexes->pool, site->top, indexes->files);

	if (!check_replaceable(site->top, changed, err))
		return false;
	if (changed.count || indexes->repomd.count)
		site->listing.date = indexes->date;
	/* Set first, because listing_save() can fail after it has replaced the listing. */
	site->keep_work = true;
	if (!directory_sync(site->work, err) || !listing_save(&site->listing, listing, err) ||
	    !move_packages_in(site, err))
		return false;
	site->keep_work = false;
	return write_files(site->top, changed, indexes->date, err) &&
	       (!indexes->repomd.count || replace_repomd(site, indexes->repomd, err)) &&
	       prune_site(site->top, indexes, &site->listing, err) &&
	       listing_save(&site->listing, listing, err) && directory_remove(site->work, err);
}
