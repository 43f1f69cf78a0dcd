#include "urpack/builder/cache/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/io/digest.h"

static const char *entry_path(struct pool *pool, const char *directory, const char *kind,
			      struct names key)
{
	struct digest *digest = digest_begin(pool);

	FOR_EACH(part, key)
		digest_add_field(digest, *part);
	return text_format(pool, "%s/v1/%s-%.32s", directory, kind, digest_end(pool, digest));
}

static const char *writable_part(const struct cache *cache)
{
	return cache->overflow ? cache->overflow : cache->directory;
}

static void drop_overflow(void *directory)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names records = path_glob(&pool, directory, "v1/*/record.json");
	struct error err;

	FOR_EACH(record, records) {
		const char *entry = path_parent(&pool, *record);

		if (!directory_remove(entry, &err))
			log_warning("%s", err.cause);
		unlink(text_format(&pool, "%s.log", entry));
	}
	rmdir(path_join(&pool, directory, "v1"));
	rmdir(directory);
}

bool cache_allow_read_only(struct pool *pool, struct cache *cache, struct error *err)
{
	const char *entries = path_join(pool, cache->directory, "v1");

	if (!path_is_directory(entries) || access(entries, W_OK) == 0)
		return true;
	if (!directory_private(pool, "cache", &cache->overflow, err))
		return fail_in(err, "the cache is read-only");
	pool_defer(pool, drop_overflow, (void *)cache->overflow);
	log_step("%s is read-only, so what this run makes is not kept", cache->directory);
	return true;
}

bool cache_keep_nothing(struct pool *pool, struct cache *cache, struct error *err)
{
	return cache->overflow || directory_temporary(pool, "cache", &cache->overflow, err);
}

/* The exclusive lock on an entry and its draft. Dropping it removes what is left of the draft. */
struct claim {
	int fd;
	const char *lock;
	const char *draft;
};

static void drop_claim(void *resource)
{
	struct claim *claim = resource;
	struct error err;

	if (!directory_remove(claim->draft, &err))
		log_warning("%s", err.cause);
	unlink(claim->lock);
	close(claim->fd);
}

static bool claim_entry(struct pool *pool, const char *path, const char **draft, struct error *err)
{
	struct claim *claim = pool_alloc(pool, sizeof(*claim));

	claim->lock = text_format(pool, "%s.lock", path);
	claim->draft = *draft = text_format(pool, "%s.part", path);
	if (!directory_create(path_parent(pool, path), err) ||
	    !file_lock(claim->lock, &claim->fd, err)) {
		snprintf(err->remedy, sizeof(err->remedy),
			 "give --cache a writable directory with room");
		return false;
	}
	pool_defer(pool, drop_claim, claim);
	return directory_remove(claim->draft, err);
}

/* A run that was killed just after it made the entry has left its lock, which nobody holds. */
static void drop_abandoned_claim(struct pool *pool, const char *path)
{
	const char *lock = text_format(pool, "%s.lock", path);
	AUTO_FD int fd = open(lock, O_RDWR | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && file_is_at(fd, lock))
		unlink(lock);
}

/* The record holds the tree's hash, and its "seal" is the hash of the rest of the record. */
static const char *seal_of(struct pool *pool, const json_t *record)
{
	json_t *rest = json_keep(pool, json_deep_copy(record));

	json_object_del(rest, "seal");
	return digest_of(pool, text_bytes(json_format(pool, rest)));
}

static void drop_hold(void *fd)
{
	drop_fd(fd);
}

/* Keeps the entry from being pruned while the pool lasts. False when it is not there. */
static bool hold_entry(struct pool *pool, const char *path)
{
	const char *record = path_join(pool, path, "record.json");
	int fd = open(record, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat ours, named;

	if (fd < 0)
		return false;
	pool_defer(pool, drop_hold, pool_copy(pool, &fd, sizeof(fd)));
	/* Where there are no locks nothing is pruned, and a read-only cache keeps its times. */
	TEMP_FAILURE_RETRY(flock(fd, LOCK_SH));
	futimens(fd, NULL);
	return fstat(fd, &ours) == 0 && stat(record, &named) == 0 && ours.st_ino == named.st_ino;
}

static bool check_entry(struct pool *pool, const char *path, struct cache_entry *entry)
{
	const char *text = file_text(pool, path_join(pool, path, "record.json"));
	struct error unreadable;

	*entry = (struct cache_entry){
		.tree = path_join(pool, path, "tree"),
		.record = json_keep(pool, text ? json_loads(text, 0, NULL) : NULL),
		.reused = true,
	};
	return entry->record &&
	       text_equal(json_get_text(entry->record, "seal"), seal_of(pool, entry->record)) &&
	       digest_of_tree(pool, entry->tree, NULL, &entry->sha256, &unreadable) &&
	       text_equal(json_get_text(entry->record, "tree_sha256"), entry->sha256);
}

static bool open_entry(struct pool *pool, const char *path, struct cache_entry *entry)
{
	AUTO_POOL struct pool trial = { 0 };

	if (!hold_entry(&trial, path) || !check_entry(&trial, path, entry))
		return false;
	pool_merge(pool, &trial);
	return true;
}

/* Nothing is synced: an entry that a crash left incomplete fails its hash, and is made again. */
static bool fill_entry(struct pool *pool, const struct cache_request *request, const char *draft,
		       const char *path, struct cache_entry *entry, struct error *err)
{
	*entry = (struct cache_entry){
		.tree = path_join(pool, draft, "tree"),
		.scratch = path_join(pool, draft, "scratch"),
		.record = json_keep(
			pool, json_pack("{si so}", "format", 1, "what", json_text(request->what))),
	};
	if (!directory_create(entry->scratch, err) ||
	    !request->fill(pool, entry, request->data, err) ||
	    !directory_remove(entry->scratch, err) ||
	    !digest_of_tree(pool, entry->tree, NULL, &entry->sha256, err))
		return false;
	json_object_set_new(entry->record, "tree_sha256", json_string(entry->sha256));
	json_object_set_new(entry->record, "seal", json_string(seal_of(pool, entry->record)));
	if (!file_write(path_join(pool, draft, "record.json"), 0644,
			text_bytes(json_format(pool, entry->record)), err) ||
	    !directory_remove(path, err))
		return false;
	entry->tree = path_join(pool, path, "tree");
	entry->scratch = NULL;
	if (rename(draft, path) < 0 || !hold_entry(pool, path))
		return fail_errno(err, "cannot create %s: %m", path);
	return true;
}

bool cache_get(struct pool *pool, const struct cache *cache, const struct cache_request *request,
	       struct cache_entry *entry, struct error *err)
{
	const char *kept = entry_path(pool, cache->directory, request->kind, request->key);
	const char *path = entry_path(pool, writable_part(cache), request->kind, request->key);
	AUTO_POOL struct pool claim = { 0 };
	const char *draft;

	if (open_entry(pool, kept, entry)) {
		drop_abandoned_claim(pool, kept);
		return true;
	}
	if (!claim_entry(&claim, path, &draft, err))
		return false;
	/* Another run may have made it while we waited. */
	if (open_entry(pool, path, entry))
		return true;

	bool damaged = path_is_directory(kept);

	if (request->downloads && cache->offline)
		return fail(err, CACHE_FETCH_ADVICE, "--offline, but %s is %s in %s", request->what,
			    damaged ? "damaged" : "not", cache->directory);
	if (damaged)
		log_warning("%s is damaged in the cache; getting it again", request->what);
	return fill_entry(pool, request, draft, path, entry, err);
}

bool cache_has(const struct cache *cache, const struct cache_request *request)
{
	AUTO_POOL struct pool pool = { 0 };

	return path_is_directory(entry_path(&pool, cache->directory, request->kind, request->key));
}

bool cache_scratch(struct pool *pool, const struct cache *cache, const char *kind, struct names key,
		   const char **directory, struct error *err)
{
	return claim_entry(pool, entry_path(pool, writable_part(cache), kind, key), directory,
			   err) &&
	       directory_create(*directory, err);
}

/* The suffixes of the paths that belong to an entry. */
static const char *const suffixes[] = { "", ".part", ".log" };

/* A running build's files come and go, so whatever cannot be seen counts for nothing. */
static long long size_of(const char *path)
{
	AUTO_POOL struct pool pool = { 0 };
	struct names names = { 0 };
	struct error gone;
	struct stat info;

	if (lstat(path, &info) < 0)
		return 0;
	if (!S_ISDIR(info.st_mode))
		return info.st_size;

	long long bytes = 0;

	if (directory_list(&pool, path, &names, &gone))
		FOR_EACH(name, names)
			bytes += size_of(path_join(&pool, path, *name));
	return bytes;
}

static struct cache_row describe(struct pool *pool, const char *entries, const char *name)
{
	const char *path = path_join(pool, entries, name);
	const char *record = path_join(pool, path, "record.json");
	const char *text = file_text(pool, record);
	const json_t *notes = json_keep(pool, text ? json_loads(text, 0, NULL) : NULL);
	struct cache_row row = { .name = name,
				 .kind = text_capture(pool, name, "^([a-z]+)-"),
				 .what = json_get_text(notes, "what") };
	struct stat info;

	for (size_t i = 0; i < COUNT(suffixes); i++)
		row.bytes += size_of(text_format(pool, "%s%s", path, suffixes[i]));
	row.complete = notes && stat(record, &info) == 0;
	if (row.complete)
		row.used = info.st_mtime;
	else
		row.what = "unfinished";
	if (!row.what || !text_is_line(row.what))
		row.what = name;
	return row;
}

bool cache_list(struct pool *pool, const char *directory, struct cache_rows *rows,
		struct error *err)
{
	const char *entries = path_join(pool, directory, "v1");
	struct names files = { 0 }, names = { 0 };

	*rows = (struct cache_rows){ 0 };
	if (access(entries, F_OK) < 0 && errno == ENOENT)
		return true;
	if (!directory_list(pool, entries, &files, err))
		return false;
	FOR_EACH(file, files) {
		const char *name = text_capture(pool, *file,
						"^([a-z]+-[0-9a-f]{32})(\\.part|\\.lock|\\.log)?$");

		if (name)
			names_add_once(pool, &names, name);
	}
	FOR_EACH(name, names)
		LIST_ADD(pool, *rows, describe(pool, entries, *name));
	return true;
}

/* Where a file system has no locks, nothing shows that a run is using an entry. */
static bool try_lock(int fd, const char *path, bool *taken, struct error *err)
{
	*taken = flock(fd, LOCK_EX | LOCK_NB) == 0;
	if (*taken || errno == EWOULDBLOCK)
		return true;
	return fail(err, "delete the cache by hand while no build runs", "cannot lock %s: %m",
		    path);
}

/* The caller has the entry's claim. Readers hold its record, and see it go in one rename. */
static bool remove_claimed(struct pool *pool, const char *path, struct cache_row *row,
			   struct error *err)
{
	const char *record = path_join(pool, path, "record.json");
	const char *draft = text_format(pool, "%s.part", path);
	AUTO_FD int fd = open(record, O_RDWR | O_CLOEXEC);
	bool unused = true;

	if (fd < 0 && errno != ENOENT && errno != ENOTDIR)
		return fail_errno(err, "cannot remove %s: %m", path);
	if (fd >= 0 && !try_lock(fd, record, &unused, err))
		return false;
	if (!unused)
		return true;
	if (!directory_remove(draft, err))
		return false;
	if (rename(path, draft) < 0 && errno != ENOENT)
		return fail_errno(err, "cannot remove %s: %m", path);
	/* NFS cannot remove a directory while a file in it is open. */
	drop_fd(&fd);
	fd = -1;
	row->removed = directory_remove(draft, err) &&
		       directory_remove(text_format(pool, "%s.log", path), err);
	return row->removed;
}

static bool prune_one(const char *directory, struct cache_row *row, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *path = text_format(&pool, "%s/v1/%s", directory, row->name);
	const char *lock = text_format(&pool, "%s.lock", path);
	AUTO_FD int fd = open(lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	bool claimed, ok = true;

	if (fd < 0)
		return fail_errno(err, "cannot remove %s: %m", path);
	if (!try_lock(fd, lock, &claimed, err))
		return false;
	if (claimed && file_is_at(fd, lock)) {
		ok = remove_claimed(&pool, path, row, err);
		unlink(lock);
	}
	row->in_use = !row->removed;
	return ok;
}

bool cache_prune(const char *directory, struct cache_rows rows, time_t cutoff, struct error *err)
{
	FOR_EACH(row, rows)
		if ((!row->complete || row->used <= cutoff) && !prune_one(directory, row, err))
			return false;
	return true;
}
