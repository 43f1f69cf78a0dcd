#include "urpack/builder/cache/cache_upkeep.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/json.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* All that goes by an entry's name. */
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

static struct cache_holding describe(struct pool *pool, const char *entries, const char *name)
{
	const char *path = path_join(pool, entries, name);
	const char *record = path_join(pool, path, "record.json");
	const char *text = file_text(pool, record);
	const json_t *notes = json_keep(pool, text ? json_loads(text, 0, NULL) : NULL);
	struct cache_holding holding = { .name = name,
					 .kind = text_capture(pool, name, "^([a-z]+)-"),
					 .what = json_get_text(notes, "what") };
	struct stat info;

	for (size_t i = 0; i < COUNT(suffixes); i++)
		holding.bytes += size_of(text_format(pool, "%s%s", path, suffixes[i]));
	holding.complete = notes && stat(record, &info) == 0;
	if (holding.complete)
		holding.used = info.st_mtime;
	else
		holding.what = "unfinished";
	if (!holding.what || !text_is_line(holding.what))
		holding.what = name;
	return holding;
}

bool cache_survey(struct pool *pool, const char *directory, struct cache_holdings *holdings,
		  struct error *err)
{
	const char *entries = path_join(pool, directory, "v1");
	struct names files = { 0 }, names = { 0 };

	*holdings = (struct cache_holdings){ 0 };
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
		LIST_ADD(pool, *holdings, describe(pool, entries, *name));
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
static bool remove_claimed(struct pool *pool, const char *path, struct cache_holding *holding,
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
	holding->removed = directory_remove(draft, err) &&
			   directory_remove(text_format(pool, "%s.log", path), err);
	return holding->removed;
}

static bool prune_one(const char *directory, struct cache_holding *holding, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *path = text_format(&pool, "%s/v1/%s", directory, holding->name);
	const char *lock = text_format(&pool, "%s.lock", path);
	AUTO_FD int fd = open(lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	bool claimed, ok = true;

	if (fd < 0)
		return fail_errno(err, "cannot remove %s: %m", path);
	if (!try_lock(fd, lock, &claimed, err))
		return false;
	if (claimed && file_is_at(fd, lock)) {
		ok = remove_claimed(&pool, path, holding, err);
		unlink(lock);
	}
	holding->in_use = !holding->removed;
	return ok;
}

bool cache_prune(const char *directory, struct cache_holdings holdings, time_t cutoff,
		 struct error *err)
{
	FOR_EACH(holding, holdings)
		if ((!holding->complete || holding->used <= cutoff) &&
		    !prune_one(directory, holding, err))
			return false;
	return true;
}
