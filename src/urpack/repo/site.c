#include "urpack/repo/site.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include <linux/fs.h>

#include "lib/base/digest.h"
#include "lib/base/directory.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "urpack/repo/prune.h"

#define LOCK_FILE ".urpack-lock"
#define WORK_DIRECTORY ".urpack-work"

static void close_site(void *resource)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct site *site = resource;
	struct error left_for_next_run;
	bool removed = !site->work_is_owed && directory_remove(site->work, &left_for_next_run);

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
	site->work_is_owed = false;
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

static bool holds(const char *path, struct bytes content)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes present;
	struct error absent;

	return file_map(&pool, path, &present, &absent) && present.size == content.size &&
	       memcmp(present.data, content.data, content.size) == 0;
}

/* A file that is already right keeps its time, and so is not uploaded again. */
static bool write_files(const char *top, struct index_files files, struct error *err)
{
	FOR_EACH(file, files) {
		AUTO_POOL struct pool pool = { 0 };
		const char *path = path_join(&pool, top, file->path);

		if (!holds(path, file->content) && !file_publish(path, 0644, file->content, err))
			return false;
	}
	return true;
}

static bool is_unsupported(int cause)
{
	return cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP || cause == EPERM;
}

/* No moment, and so no crash, finds repomd.xml beside the signature of another. */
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
	if (linked && !write_files(site->work, repomd, err))
		return false;
	if (linked && syscall(SYS_renameat2, AT_FDCWD, next, AT_FDCWD, live, RENAME_EXCHANGE) == 0)
		return directory_sync(site->top, err);
	/* NFS cannot exchange directories. Clients of the mirror list are safe there too. */
	if (is_unsupported(errno))
		return write_files(site->top, repomd, err);
	return fail_errno(err, "cannot replace %s: %m", live);
}

bool site_commit(struct site *site, const struct indexes *indexes, struct error *err)
{
	const char *listing = path_join(indexes->pool, site->top, LISTING_FILE);

	/* Already now: saving can fail after its rename. */
	site->work_is_owed = true;
	if (!directory_sync(site->work, err) || !listing_save(&site->listing, listing, err) ||
	    !move_packages_in(site, err))
		return false;
	site->work_is_owed = false;
	return write_files(site->top, indexes->files, err) &&
	       (!indexes->repomd.count || replace_repomd(site, indexes->repomd, err)) &&
	       prune_site(site->top, indexes, &site->listing, err) &&
	       listing_save(&site->listing, listing, err) && directory_remove(site->work, err);
}
